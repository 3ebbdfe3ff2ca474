#include <fmt/format.h>

#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <simcheck/core/codec/files.hpp>
#include <simcheck/properties/history/files/report.hpp>
#include <simcheck/properties/search/verdict/summary.hpp>
#include <simcheck/properties/search/verdict/verdict.hpp>
#include <simcheck/tools/commands/report.hpp>
#include <simcheck/tools/commands/sizes.hpp>

namespace simcheck::detail::commands {
namespace {

using history::files::BuiltInSpec;
using history::files::Entry;
using history::files::HistoryReport;

constexpr std::string_view spec_names = "register, kv, queue, set, lock and counter";

BuiltInSpec spec_named(const std::string& name) {
  using enum BuiltInSpec;
  constexpr std::array<std::pair<std::string_view, BuiltInSpec>, 7> specs = {
      {{"register", cas_register},
       {"kv", key_value},
       {"queue", queue},
       {"set", set},
       {"lock", lock},
       {"mutex", lock},
       {"counter", counter}}};
  for (const auto& [spelling, spec] : specs) {
    if (text::equal_ignoring_case(name, spelling)) return spec;
  }
  throw base::UsageError(fmt::format("{} is none of {}", text::excerpt(name), spec_names));
}

history::files::Datum one_value(const std::string& text) {
  try {
    std::vector<history::files::Datum> values = history::files::read_edn_line(text, 1, 2);
    if (values.size() == 1) return std::move(values.front());
  } catch (const InputError& error) {
    throw base::UsageError(error.cause());
  }
  throw base::UsageError(fmt::format("expected one value, such as 0, \"text\" or [1 2], found {}",
                                     text::excerpt(text)));
}

verdict::Coverage coverage_of(const HistoryReport& report) {
  const Linearization& found = report.linearization;
  verdict::Coverage coverage{.unit = "completed operation",
                             .checked = report.count(Entry::Ending::done),
                             .failed = found.culprit.has_value(),
                             .states_properties = false};
  if (!report.ambiguity.empty()) {
    coverage.doubts.push_back(report.ambiguity);
  } else if (found.verdict == Linearization::Verdict::inconclusive) {
    coverage.doubts.push_back(
        fmt::format("gave up after {} steps; raise --max-steps or --memory", found.steps));
  }
  return coverage;
}

std::string headline_of(const verdict::Assessment& assessment) {
  if (assessment.verdict == verdict::Verdict::passed) return "passed: linearizable\n";
  if (assessment.verdict == verdict::Verdict::failed) return "failed: not linearizable\n";
  std::string text;
  for (const std::string& doubt : assessment.doubts)
    text += fmt::format("inconclusive: {}\n", doubt);
  return text;
}

/// Values are given as EDN, which can say all that the file could.
Json entry_json(const Entry& entry) {
  Json json = {{"line", entry.line}, {"process", entry.process}, {"f", entry.function}};
  if (entry.key) json["key"] = *entry.key;
  json["value"] = entry.argument.spelling();
  json["outcome"] =
      fields::enumerator_names<Entry::Ending>().at(static_cast<std::size_t>(entry.ending));
  if (entry.ending == Entry::Ending::done) json["result"] = entry.result.spelling();
  if (entry.ending_line != 0) json["completion_line"] = entry.ending_line;
  return json;
}

Json history_json(const HistoryReport& report, const verdict::Assessment& assessment,
                  double seconds) {
  const Linearization& found = report.linearization;
  const auto entries_json = [&report](const std::vector<OperationId>& operations) {
    Json list = Json::array();
    for (const OperationId id : operations) list.push_back(entry_json(report.file.entries[id]));
    return list;
  };
  Json json = {{"verdict", verdict::name_of(assessment.verdict)},
               {"operations", report.file.entries.size()},
               {"done", report.count(Entry::Ending::done)},
               {"refused", report.count(Entry::Ending::refused)},
               {"unknown", report.count(Entry::Ending::unknown)},
               {"skipped_lines", report.file.skipped_lines},
               {"steps", found.steps},
               {"seconds", seconds}};
  add_assessment(json, assessment);
  if (!found.culprit) return json;
  json["culprit"] = entry_json(report.file.entries[*found.culprit]);
  json["culprit_is_exact"] = found.culprit_is_exact;
  if (!report.expected.empty()) json["expected"] = report.expected;
  json["hints"] = report.hints;
  json["prefix"] = entries_json(found.order);
  json["concurrent"] = entries_json(report.concurrent());
  return json;
}

class HistoryCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.required("FILE", path_, "A Jepsen log, an EDN history or JSON lines");
    arguments.custom(
        "--spec", "register|kv|queue|set|lock|counter",
        [this](const std::string& name) { spec_ = spec_named(name); },
        "What the object should behave like; required");
    arguments.custom(
        "--initial", "VALUE",
        [this](const std::string& text) { options_.initial = one_value(text); },
        "What the object, or each key, holds at the start, in EDN; by default nothing");
    arguments.choice("--keys", options_.keys,
                     "Whether each value is [key value]; by default the file shows it");
    arguments.choice(
        "--rules", options_.rules,
        "With knossos, a read of nil says nothing and a write's completion gives its value");
    arguments.number("--max-steps", options_.budget.steps, {.low = 1},
                     "Gives up after trying this many operations");
    arguments.custom(
        "--memory", "SIZE",
        [this](const std::string& text) { options_.budget.memory = parse_size(text); },
        "Gives up if the search needs more");
    arguments.flag("--json", json_, "Prints JSON");
  }

  Exit run() override {
    if (!spec_)
      throw base::UsageError(fmt::format("--spec is required; it is one of {}", spec_names));
    options_.spec = *spec_;
    const process::Stopwatch stopwatch;
    const std::string text = codec::read_file(path_, history::files::max_history_bytes);
    const HistoryReport report =
        base::blaming(path_, [&] { return history::files::check_history(text, options_); });
    const verdict::Assessment assessment = verdict::judge(coverage_of(report));
    if (json_) {
      print_json(history_json(report, assessment, stopwatch.seconds()));
    } else {
      print(headline_of(assessment) + history::files::report_text(report));
    }
    return exit_of(assessment.verdict);
  }

 private:
  std::string path_;
  std::optional<BuiltInSpec> spec_;
  history::files::HistoryOptions options_;
  bool json_ = false;
};

}  // namespace

SIMCHECK_COMMAND(HistoryCommand, "history", "Checks that a recorded history is linearizable");

}  // namespace simcheck::detail::commands
