#include <fmt/format.h>

#include <simcheck/core/codec/files.hpp>
#include <simcheck/core/codec/formats.hpp>
#include <simcheck/properties/search/campaign/investigation.hpp>
#include <simcheck/properties/search/corpus/regression.hpp>
#include <simcheck/properties/search/process/interrupt.hpp>
#include <simcheck/properties/search/registry/registry.hpp>
#include <simcheck/tools/commands/documents.hpp>

namespace simcheck::detail::commands {
namespace {

class ShrinkCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.required("FILE", path_, "A failing record, or a plan whose run fails");
    arguments.text("-o,--output", "OUT", out_, "Write the smallest record to this new file");
    arguments.seconds("--time", seconds_, "Shrink for at most this long; by default 120");
    hang_time_.declare(arguments);
    output_.declare(arguments);
  }

  Exit run() override {
    const run::Record record = Document(path_).record();
    if (!out_.empty()) require_new_file(out_);
    process::ForkServer server;
    process::catch_interrupts();
    campaign::Sandbox sandbox(
        server,
        campaign::timeout_for(*registry::model_named(record.setup.model).type, hang_time_.seconds));
    run::Outcome outcome = sandbox.replay({record});
    if (!outcome.record.failure) return report_no_failure(record, outcome);

    ProgressLine progress;
    campaign::InvestigationOptions options{.progress = progress.callback()};
    options.shrink_seconds = seconds_.value_or(options.shrink_seconds);
    auto [finding, others] = campaign::investigate(sandbox, std::move(outcome.record), options);
    progress.clear();
    finding.record.known = record.known;
    if (!out_.empty() && !finding.nondeterministic) {
      codec::write_new_file(out_, registry::record_text(finding.record));
      finding.path = out_;
    }
    std::vector<verdict::Finding> findings = {std::move(finding)};
    for (run::Record& other : others) {
      verdict::Finding found = campaign::investigate(sandbox, std::move(other), options).finding;
      if (!found.nondeterministic) findings.push_back(std::move(found));
    }
    progress.clear();
    report(record, verdict::Verdict::failed, findings);
    return Exit::failed;
  }

 private:
  [[nodiscard]] Exit report_no_failure(const run::Record& record,
                                       const run::Outcome& outcome) const {
    const bool diverged = !outcome.skipped.empty();
    fmt::print(
        stderr, "simcheck: {} does not fail, so there is nothing to shrink{}\n",
        text::printable(path_),
        diverged ? "; it " + text::printable(corpus::describe_divergence(record, outcome)) : "");
    const verdict::Verdict verdict =
        diverged ? verdict::Verdict::inconclusive : verdict::Verdict::passed;
    report(record, verdict, {});
    return exit_of(verdict);
  }

  void report(const run::Record& record, verdict::Verdict verdict,
              const std::vector<verdict::Finding>& findings) const {
    if (output_.json) {
      print_json({{"model", record.setup.model},
                  {"verdict", verdict::name_of(verdict)},
                  {"failures", json_of(findings, output_)}});
      return;
    }
    for (const verdict::Finding& finding : findings) {
      if (&finding != findings.data()) print("\nShrinking also met this:\n");
      print(verdict::describe(finding, output_.wording()));
    }
  }

  std::string path_;
  std::string out_;
  std::optional<double> seconds_;
  HangTime hang_time_;
  Output output_;
};

SIMCHECK_COMMAND(ShrinkCommand, "shrink", "Minimise a failing record");

}  // namespace
}  // namespace simcheck::detail::commands
