#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include <simcheck/core/codec/files.hpp>
#include <simcheck/core/codec/scratch.hpp>
#include <simcheck/core/kernel/text/scanner.hpp>
#include <simcheck/properties/fuzzing/fuzzer_log.hpp>
#include <simcheck/properties/fuzzing/genome_run.hpp>
#include <simcheck/properties/fuzzing/guidance.hpp>
#include <simcheck/properties/fuzzing/guided_search.hpp>
#include <simcheck/properties/search/corpus/corpus.hpp>
#include <simcheck/properties/search/process/child.hpp>
#include <simcheck/properties/search/process/fork_server.hpp>
#include <simcheck/properties/search/process/stopwatch.hpp>
#include <simcheck/properties/search/registry/plans.hpp>

namespace simcheck::detail::fuzzing {
namespace {

std::string argument_for(const Guidance& guidance) {
  return std::string(Guidance::flag) + show(guidance);
}

/// The fuzzer may be from another compiler, so what it has to say comes as text.
template <class T>
T read_from_fuzzer(const std::string& path) {
  T object;
  from_value(text::parse_value(codec::read_file(path, max_fuzz_input_bytes)), object);
  return object;
}

Guidance guidance_for(const registry::Model& model, const campaign::CampaignOptions& options,
                      const std::vector<verdict::Finding>& known) {
  const registry::Plans plans(model, options.settings);
  static_cast<void>(plans.sample(0));  // Refuses impossible settings before any fuzzer starts.
  Guidance guidance{{model.name, registry::bug_named(model, options.bug), options.settings}};
  for (const verdict::Finding& finding : known) {
    if (!plans.resemble(finding.record.setup.plan)) continue;
    // An address would mean nothing in the fuzzer's build.
    guidance.config.known.emplace_back(finding.failure()).address.clear();
  }
  return guidance;
}

FuzzReport search(FuzzOptions options, Guidance guidance, campaign::Totals& totals) {
  const codec::Scratch folder;
  guidance.totals_folder = folder.path();
  options.corpus.clear();
  options.minimise = false;
  // Stacked mutations would lose sight of the frontier, which only the first knows.
  options.arguments = {argument_for(guidance), fmt::format("-max_len={}", Genome::max_bytes),
                       "-mutate_depth=1", "-reduce_inputs=0", "-len_control=0"};
  FuzzReport report = run_fuzzer(options);
  for (const auto& file : std::filesystem::directory_iterator(folder.path())) {
    totals.add(read_from_fuzzer<campaign::Totals>(file.path()));
  }
  // A fuzzer that fails or is interrupted leaves no totals.
  totals.runs = std::max(totals.runs, report.runs);
  return report;
}

/// Runs the input in the fuzzer itself, for a failure that only its sanitizers can see.
std::vector<verdict::Finding> shrink_in_fuzzer(const std::string& program, Guidance guidance,
                                               const std::string& input) {
  const codec::Scratch folder;
  guidance.input_file = folder / "input";
  guidance.findings_file = folder / "findings";
  codec::write_new_file(guidance.input_file, input);
  if (process::ChildProgram({program, argument_for(guidance)}, folder / "log").wait() != 0) {
    throw InputError("failed to shrink an input:\n" +
                     codec::read_file(folder / "log", max_fuzz_input_bytes))
        .in_file(program);
  }
  return read_from_fuzzer<std::vector<verdict::Finding>>(guidance.findings_file);
}

}  // namespace

campaign::CampaignReport fuzz_model(const registry::Model& model, const FuzzOptions& fuzzing,
                                    campaign::CampaignOptions options,
                                    const std::optional<std::string>& input) {
  const process::Stopwatch watch;
  process::ForkServer server;
  options.runs = 0;
  options.seed = fuzzing.seed;
  campaign::CampaignReport report = campaign::run_campaign(server, model, options);
  if (!report.findings.empty() && !input) return report;

  const Guidance guidance = guidance_for(model, options, report.known);
  campaign::Totals totals;
  const FuzzReport found = input ? FuzzReport() : search(fuzzing, guidance, totals);
  if (const std::optional<std::string> failing = found.finding ? found.finding->input : input) {
    options.keep_going = true;
    begin_with_input(options, *failing);
    report = campaign::run_campaign(server, model, options);
    if (report.findings.empty()) {
      report.findings = shrink_in_fuzzer(fuzzing.program, guidance, *failing);
      for (verdict::Finding& finding : report.findings) {
        corpus::keep(finding, options.corpus, report.notes);
      }
    }
  }
  if (found.finding && report.findings.empty()) {
    const model::Failure failure{found.finding->kind, failure_report(found.finding->report)};
    report.findings.push_back(
        {.record = {.setup = {model.name}, .failure = failure}, .nondeterministic = true});
  }
  for (verdict::Finding& finding : report.findings) finding.seconds_to_find = found.seconds;
  report.add(totals);
  report.guided = true;
  report.seconds = watch.seconds();
  campaign::judge(report, model, options);
  if (input) {
    // The question was only whether that one input fails.
    report.runs = 1;
    static_cast<verdict::Assessment&>(report) = verdict::judge({.checked = 1,
                                                                .failed = !report.findings.empty(),
                                                                .states_properties = false,
                                                                .warnings = report.notes});
  }
  return report;
}

}  // namespace simcheck::detail::fuzzing
