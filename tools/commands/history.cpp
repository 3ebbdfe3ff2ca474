#include <simcheck/core/codec/files.hpp>
#include <simcheck/properties/history/files/report.hpp>
#include <simcheck/tools/commands/report.hpp>
#include <simcheck/tools/commands/sizes.hpp>

namespace simcheck::detail::commands {
namespace {

history::BuiltInSpec spec_named(const std::string& name) {
  if (fields::equal_ignoring_case(name, "register")) return history::BuiltInSpec::cas_register;
  if (fields::equal_ignoring_case(name, "kv")) return history::BuiltInSpec::key_value;
  if (fields::equal_ignoring_case(name, "queue")) return history::BuiltInSpec::queue;
  if (fields::equal_ignoring_case(name, "set")) return history::BuiltInSpec::set;
  throw base::UsageError(fields::excerpt(name) + " is none of register, kv, queue and set");
}

search::Verdict verdict_of(const Linearization& found) {
  if (found.verdict == Linearization::Verdict::passed) return search::Verdict::passed;
  return found.culprit ? search::Verdict::failed : search::Verdict::inconclusive;
}

/// Values are given as EDN, which can say all that the file could.
Json entry_json(const history::Entry& entry) {
  Json json = {{"line", entry.line}, {"process", entry.process}, {"f", entry.function}};
  if (entry.key) json["key"] = *entry.key;
  json["value"] = entry.argument.spelling();
  json["outcome"] =
      fields::enumerator_names<history::Entry::Ending>().at(static_cast<std::size_t>(entry.ending));
  if (entry.ending == history::Entry::Ending::done) json["result"] = entry.result.spelling();
  if (entry.ending_line != 0) json["completion_line"] = entry.ending_line;
  return json;
}

Json history_json(const history::HistoryReport& report, double seconds) {
  const Linearization& found = report.linearization;
  const auto entries_json = [&report](const std::vector<OperationId>& operations) {
    Json list = Json::array();
    for (const OperationId id : operations) list.push_back(entry_json(report.file.entries[id]));
    return list;
  };
  Json json = {{"verdict", search::name_of(verdict_of(found))},
               {"operations", report.file.entries.size()},
               {"done", report.count(history::Entry::Ending::done)},
               {"refused", report.count(history::Entry::Ending::refused)},
               {"unknown", report.count(history::Entry::Ending::unknown)},
               {"skipped_lines", report.file.skipped_lines},
               {"steps", found.steps},
               {"seconds", seconds}};
  if (!found.culprit) return json;
  json["culprit"] = entry_json(report.file.entries[*found.culprit]);
  json["culprit_is_exact"] = found.culprit_is_exact;
  if (!report.expected.empty()) json["expected"] = report.expected;
  json["prefix"] = entries_json(found.order);
  json["concurrent"] = entries_json(report.concurrent());
  return json;
}

class HistoryCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.required("FILE", path_, "A Jepsen log, an EDN history or JSON lines");
    arguments.custom(
        "--spec", "register|kv|queue|set",
        [this](const std::string& name) { spec_ = spec_named(name); },
        "What the object should behave like; required");
    arguments.number("--max-steps", budget_.steps, {.low = 1},
                     "Gives up after trying this many operations");
    arguments.custom(
        "--memory", "SIZE", [this](const std::string& text) { budget_.memory = parse_size(text); },
        "Gives up if the search needs more");
    arguments.flag("--json", json_, "Prints JSON");
  }

  Exit run() override {
    if (!spec_) throw base::UsageError("--spec is required: register, kv, queue or set");
    const history::BuiltInSpec spec = *spec_;
    const search::Stopwatch stopwatch;
    const std::string text = codec::read_file(path_, history::max_history_bytes);
    const history::HistoryReport report =
        base::blaming(path_, [&] { return history::check_history(text, spec, budget_); });
    if (json_) {
      print_json(history_json(report, stopwatch.seconds()));
    } else {
      print(history::report_text(report));
    }
    return exit_of(verdict_of(report.linearization));
  }

 private:
  std::string path_;
  std::optional<history::BuiltInSpec> spec_;
  HistoryBudget budget_;
  bool json_ = false;
};

}  // namespace

SIMCHECK_COMMAND(HistoryCommand, "history", "Checks that a recorded history is linearizable");

}  // namespace simcheck::detail::commands
