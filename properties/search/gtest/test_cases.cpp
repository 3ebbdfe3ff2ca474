#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <simcheck/properties/search/campaign/replays.hpp>
#include <simcheck/properties/search/campaign/summary.hpp>
#include <simcheck/properties/search/corpus/corpus.hpp>
#include <simcheck/properties/search/corpus/regression.hpp>
#include <simcheck/properties/search/gtest/test_cases.hpp>

namespace simcheck::detail::gtest {
namespace {

/// Tests are registered before `main` has its arguments, so the system is asked for them.
std::optional<std::string> test_option(const std::string& name) {
  const std::string variable = "SIMCHECK_" + name;
  std::optional<std::string> value;
  if (const char* text = std::getenv(variable.c_str()); text != nullptr && *text != '\0')
    value = text;
  std::ifstream arguments("/proc/self/cmdline");
  for (std::string argument; std::getline(arguments, argument, '\0');) {
    const std::size_t equals = argument.find('=');
    if (!fields::equal_ignoring_case(argument.substr(0, equals), "--" + variable)) continue;
    value = equals == std::string::npos ? "1" : argument.substr(equals + 1);
  }
  return value;
}

template <class Number>
std::optional<Number> numeric_test_option(const std::string& name) {
  const std::optional<std::string> text = test_option(name);
  if (!text) return std::nullopt;
  const std::optional<Number> number = fields::parse_number<Number>(*text);
  if (number && *number >= 0) return number;
  throw base::UsageError(
      fmt::format("SIMCHECK_{}: expected a number, found {}", name, fields::excerpt(*text)));
}

campaign::CampaignOptions options_for_test(std::string corpus) {
  const auto is_on = [](const char* name) { return numeric_test_option<unsigned>(name) > 0U; };
  campaign::CampaignOptions options;
  options.corpus = std::move(corpus);
  options.bug = test_option("BUG").value_or("");
  options.seed = numeric_test_option<std::uint64_t>("SEED").value_or(campaign::fresh_seed());
  options.runs = numeric_test_option<std::uint64_t>("RUNS");
  options.seconds = numeric_test_option<double>("TIME");
  options.jobs = numeric_test_option<std::uint8_t>("JOBS").value_or(0);
  options.shard = campaign::parse_shard(test_option("SHARD").value_or("1/1"));
  options.keep_going = is_on("KEEP_GOING");
  options.thorough = is_on("THOROUGH");
  options.allow_unreached = is_on("ALLOW_UNREACHED");
  std::istringstream settings(test_option("SET").value_or(""));
  for (std::string setting; settings >> setting;) options.settings.push_back(setting);
  return options;
}

/// Filters give `.`, `-` and `:` meanings of their own.
std::string identifier(std::string_view text) {
  std::string name = corpus::file_name(text);
  std::ranges::replace(name, '-', '_');
  return name;
}

std::string test_name(const std::string& path) {
  return "record_" + identifier(std::filesystem::path(path).stem().string());
}

verdict::Wording test_wording() {
  return {.replay_arguments = [](const verdict::Finding& finding) {
    return fmt::format("--gtest_filter={}.{}", identifier(finding.record.setup.model),
                       test_name(finding.path));
  }};
}

TestResult replay_as_test(const std::string& path) {
  if (process::under_debugger()) {
    // Once in this process, where its breakpoints are.
    run::Record record = corpus::load_record(path);
    campaign::replay_for_failure(*registry::resolve(record.setup).type, record);
  }
  process::ForkServer server;
  const corpus::RecordReport report = corpus::Regressions(server).check(path);
  using enum corpus::RecordStatus;
  return {report.status != failed && report.status != drifted && report.status != unreadable,
          fmt::format("{} {}{}{}\n{}", name_of(report.status), fields::printable(path),
                      report.note.empty() ? "" : ": ", fields::printable(report.note),
                      report.finding ? verdict::describe(*report.finding, test_wording()) : "")};
}

TestResult search_as_test(const registry::Model& model, const std::string& corpus) {
  const campaign::CampaignReport report =
      campaign::run_campaign(model.name, options_for_test(corpus));
  return {report.verdict == verdict::Verdict::passed, campaign::describe(report, test_wording())};
}

}  // namespace

std::vector<TestCase> test_cases(const registry::Model& model, const std::string& default_corpus) {
  const std::string corpus = test_option("CORPUS").value_or(default_corpus);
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
