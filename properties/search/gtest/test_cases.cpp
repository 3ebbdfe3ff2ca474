#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include <simcheck/properties/search/campaign/new_process.hpp>
#include <simcheck/properties/search/campaign/replays.hpp>
#include <simcheck/properties/search/campaign/summary.hpp>
#include <simcheck/properties/search/corpus/corpus.hpp>
#include <simcheck/properties/search/corpus/regression.hpp>
#include <simcheck/properties/search/gtest/test_cases.hpp>
#include <simcheck/properties/search/gtest/test_options.hpp>

namespace simcheck::detail::gtest {
namespace {

/// Tests are registered before `main` has its arguments, so the system is asked for them.
TestOptions own_options() { return TestOptions(campaign::own_arguments()); }

/// Filters give `.`, `-` and `:` meanings of their own.
std::string identifier(std::string_view text) {
  std::string name = corpus::distinct_file_name(text);
  std::ranges::replace(name, '-', '_');
  return name;
}

std::string test_name(const std::string& path) {
  std::string name = corpus::file_name(std::filesystem::path(path).stem().string());
  std::ranges::replace(name, '-', '_');
  return "record_" + name;
}

verdict::Wording test_wording() {
  return {.replay_arguments = [](const verdict::Finding& finding) {
    return fmt::format("--gtest_filter={}.{}", identifier(finding.record.setup.model),
                       test_name(finding.path));
  }};
}

TestResult::Status status_when_inconclusive(const std::vector<std::string>& doubts) {
  const bool skipped = std::ranges::any_of(
      doubts, [](const std::string& doubt) { return doubt.starts_with(skip_reason); });
  return skipped ? TestResult::Status::skipped : TestResult::Status::failed;
}

TestResult::Status status_of(const corpus::RecordReport& report) {
  using enum corpus::RecordStatus;
  if (report.status == inconclusive) return status_when_inconclusive({report.note});
  const bool bad =
      report.status == failed || report.status == drifted || report.status == unreadable;
  return bad ? TestResult::Status::failed : TestResult::Status::passed;
}

TestResult replay_as_test(const std::string& path) {
  const std::optional<double> hang_seconds = own_options().campaign().hang_seconds;
  if (process::under_debugger()) {
    // It runs once in this process, where the breakpoints are.
    run::Record record = corpus::load_record(path);
    campaign::replay_for_failure(*registry::resolve(record.setup).type, record);
  }
  process::ForkServer server;
  const corpus::RecordReport report = corpus::Regressions(server, hang_seconds).check(path);
  return {status_of(report),
          fmt::format("{} {}{}{}\n{}", name_of(report.status), text::printable(path),
                      report.note.empty() ? "" : ": ", text::printable(report.note),
                      report.finding ? verdict::describe(*report.finding, test_wording()) : "")};
}

TestResult search_as_test(const registry::Model& model, const std::string& corpus) {
  // A new process comes here by running this test alone.
  std::optional<campaign::EntryPoint> entry_point;
  if (!model.registered_late) {
    entry_point.emplace(
        std::vector{fmt::format("--gtest_filter={}.search", identifier(model.name))},
        std::vector<std::string>{"GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX"});
  }
  campaign::CampaignOptions options = own_options().campaign();
  options.corpus = corpus;
  const campaign::CampaignReport report = campaign::run_campaign(model.name, options);
  return {report.verdict == verdict::Verdict::passed ? TestResult::Status::passed
                                                     : status_when_inconclusive(report.doubts),
          campaign::describe(report, test_wording())};
}

}  // namespace

std::vector<TestCase> test_cases(const registry::Model& model, const std::string& default_corpus) {
  // An earlier test may change the working folder.
  std::error_code ignored;
  const std::string corpus =
      std::filesystem::absolute(own_options().corpus(default_corpus), ignored);
  const std::string suite = identifier(model.name);
  std::vector<TestCase> cases;
  try {
    for (const std::string& path : corpus::record_paths(corpus, model.name)) {
      cases.push_back({suite, test_name(path), [path] { return replay_as_test(path); }});
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the search meets it again.
  }
  cases.push_back({suite, "search", [&model, corpus] { return search_as_test(model, corpus); }});
  return cases;
}

}  // namespace simcheck::detail::gtest
