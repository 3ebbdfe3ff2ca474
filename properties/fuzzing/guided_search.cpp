#include <simcheck/core/codec/files.hpp>
#include <simcheck/core/codec/scratch.hpp>
#include <simcheck/core/kernel/fields/scanner.hpp>
#include <simcheck/properties/fuzzing/fuzzer_log.hpp>
#include <simcheck/properties/fuzzing/genome.hpp>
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

/// For a failure that only the fuzzer's sanitizers can see.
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
  std::vector<verdict::Finding> findings;
  from_value(fields::parse_value(codec::read_file(guidance.findings_file, max_fuzz_input_bytes)),
             findings);
  return findings;
}

}  // namespace

campaign::CampaignReport fuzz_model(const registry::Model& model, FuzzOptions fuzzing,
                                    campaign::CampaignOptions campaign,
                                    const std::optional<std::string>& input) {
  const process::Stopwatch watch;
  process::ForkServer server;
  campaign.runs = 0;
  campaign.seed = fuzzing.seed;
  campaign::CampaignReport report = campaign::run_campaign(server, model, campaign);
  if (!report.findings.empty() && !input) return report;

  const registry::Plans plans(model, campaign.settings);
  static_cast<void>(
      plans.generate(0, registry::Plans::full_size));  // Refuses impossible settings here.
  Guidance guidance{{model.name, registry::bug_named(model, campaign.bug), campaign.settings}};
  for (const verdict::Finding& known : report.known) {
    const model::Failure& failure = known.failure();
    if (plans.resemble(known.record.setup.plan))
      guidance.config.known.push_back({failure.property, failure.message, failure.site});
  }
  fuzzing.corpus.clear();
  fuzzing.minimise = false;
  // Stacked mutations would lose sight of the frontier, which only the first knows.
  fuzzing.arguments = {argument_for(guidance), fmt::format("-max_len={}", Genome::max_bytes),
                       "-mutate_depth=1", "-reduce_inputs=0"};
  const FuzzReport search = input ? FuzzReport{.runs = 1} : run_fuzzer(fuzzing);

  const std::optional<std::string> failing = search.finding ? search.finding->input : input;
  campaign.keep_going = true;
  if (failing) {
    begin_with_input(campaign, *failing);
    report = campaign::run_campaign(server, model, campaign);
  }
  if (failing && report.findings.empty()) {
    report.findings = shrink_in_fuzzer(fuzzing.program, guidance, *failing);
    for (verdict::Finding& finding : report.findings)
      corpus::keep(finding, campaign.corpus, report.notes);
  }
  if (search.finding && report.findings.empty()) {
    const model::Failure failure{search.finding->kind, failure_report(search.finding->report)};
    report.findings.push_back(
        {.record = {.setup = {model.name}, .failure = failure}, .nondeterministic = true});
  }
  for (verdict::Finding& finding : report.findings) finding.seconds_to_find = search.seconds;
  report.guided = true;
  report.runs = search.runs;
  campaign::judge(report, model, campaign);
  report.seconds = watch.seconds();
  return report;
}

}  // namespace simcheck::detail::fuzzing
