#include <simcheck/core/codec/files.hpp>
#include <simcheck/core/codec/scratch.hpp>
#include <simcheck/core/kernel/fields/scanner.hpp>
#include <simcheck/properties/fuzzing/child.hpp>
#include <simcheck/properties/fuzzing/fuzzer_log.hpp>
#include <simcheck/properties/search/corpus.hpp>
#include <simcheck/properties/search/fork_server.hpp>
#include <simcheck/properties/search/genome.hpp>
#include <simcheck/properties/search/guidance.hpp>
#include <simcheck/properties/search/plans.hpp>
#include <simcheck/properties/search/stopwatch.hpp>
#include <simcheck/tools/commands/fuzz_model.hpp>

namespace simcheck::detail::commands {
namespace {

std::string argument_for(const search::Guidance& guidance) {
  return std::string(search::Guidance::flag) + show(guidance);
}

/// For a failure that only the fuzzer's sanitizers can see.
std::vector<search::Finding> shrink_in_fuzzer(const std::string& program, search::Guidance guidance,
                                              const std::string& input) {
  const codec::Scratch folder;
  guidance.input_file = folder / "input";
  guidance.findings_file = folder / "findings";
  codec::write_new_file(guidance.input_file, input);
  if (fuzzing::ChildProgram({program, argument_for(guidance)}, folder / "log").wait() != 0) {
    throw InputError("failed to shrink an input:\n" +
                     codec::read_file(folder / "log", fuzzing::max_fuzz_input_bytes))
        .in_file(program);
  }
  std::vector<search::Finding> findings;
  from_value(
      fields::parse_value(codec::read_file(guidance.findings_file, fuzzing::max_fuzz_input_bytes)),
      findings);
  return findings;
}

}  // namespace

search::CampaignReport fuzz_model(const search::Model& model, fuzzing::FuzzOptions fuzzing,
                                  search::CampaignOptions campaign,
                                  const std::optional<std::string>& input) {
  const search::Stopwatch watch;
  search::ForkServer server;
  campaign.runs = 0;
  campaign.seed = fuzzing.seed;
  search::CampaignReport report = search::run_campaign(server, model, campaign);
  if (!report.findings.empty() && !input) return report;

  const search::Plans plans(model, campaign.settings);
  static_cast<void>(
      plans.generate(0, search::Plans::full_size));  // Refuses impossible settings here.
  search::Guidance guidance{
      {model.name, search::bug_named(model, campaign.bug), campaign.settings}};
  for (const search::Finding& known : report.known) {
    const model::Failure& failure = known.failure();
    if (plans.resemble(known.record.setup.plan))
      guidance.known.push_back({failure.property, "", failure.site});
  }
  fuzzing.corpus.clear();
  fuzzing.minimise = false;
  // Stacked mutations would lose sight of the frontier, which only the first knows.
  fuzzing.arguments = {argument_for(guidance),
                       fmt::format("-max_len={}", search::Genome::max_bytes), "-mutate_depth=1",
                       "-reduce_inputs=0"};
  const fuzzing::FuzzReport search =
      input ? fuzzing::FuzzReport{.runs = 1} : fuzzing::run_fuzzer(fuzzing);

  campaign.input = search.finding ? search.finding->input : input;
  campaign.keep_going = true;
  if (campaign.input) report = search::run_campaign(server, model, campaign);
  if (campaign.input && report.findings.empty()) {
    report.findings = shrink_in_fuzzer(fuzzing.program, guidance, *campaign.input);
    for (search::Finding& finding : report.findings)
      keep(finding, campaign.corpus, report.warnings);
  }
  if (search.finding && report.findings.empty()) {
    const model::Failure failure{search.finding->kind,
                                 fuzzing::failure_report(search.finding->report)};
    report.findings.push_back(
        {.record = {.setup = {model.name}, .failure = failure}, .nondeterministic = true});
  }
  for (search::Finding& finding : report.findings) finding.seconds_to_find = search.seconds;
  search::judge(report, model, campaign);
  report.guided = true;
  report.runs = search.runs;
  report.seconds = watch.seconds();
  return report;
}

}  // namespace simcheck::detail::commands
