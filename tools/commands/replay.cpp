#include <fmt/format.h>

#include <csignal>

#include <simcheck/properties/search/campaign/replays.hpp>
#include <simcheck/properties/search/corpus/regression.hpp>
#include <simcheck/properties/search/process/watched.hpp>
#include <simcheck/tools/commands/documents.hpp>
#include <simcheck/tools/commands/run_report.hpp>

namespace simcheck::detail::commands {
namespace {

/// Stops a debugger just before a step is applied.
class Breakpoint final : public run::Watcher {
 public:
  explicit Breakpoint(std::uint64_t step) : step_(step) {}

  void before_step(run::Run& run) override {
    if (run.events() != step_) return;
    if (run.instance()->on_break()) return;
    const std::string action = run.steps().back().action.text();
    if (!process::under_debugger()) {
      complain(
          fmt::format("no debugger to stop before step {}, {}; try gdb --args", step_, action));
      return;
    }
    complain(fmt::format("step {}, {}, is next; set your breakpoints and continue", step_, action));
    std::raise(SIGTRAP);
  }

 private:
  std::uint64_t step_;
};

/// An exit code, and the text to go with it.
struct Conclusion {
  Exit exit = Exit::passed;
  std::string text;

  SIMCHECK_FIELDS(exit, text)
};

Conclusion conclude(const run::Record& record, const run::Outcome& outcome, bool bug_changed) {
  const std::string divergence =
      outcome.skipped.empty() ? ""
                              : "The replay " + corpus::describe_divergence(record, outcome) + ".";
  if (const std::optional<model::Failure>& failure = outcome.record.failure) {
    std::string text = divergence;
    if (record.failure && !record.failure->is_like(*failure)) {
      text += fmt::format("{}The record names another failure, {}.", text.empty() ? "" : " ",
                          record.failure->property);
    }
    if (record.known) text += fmt::format("{}Known: {}", text.empty() ? "" : " ", *record.known);
    return {Exit::failed, text};
  }
  if (!divergence.empty()) {
    return {Exit::inconclusive, divergence + " Nothing failed, which does not show a fix."};
  }
  if (record.failure) {
    return {Exit::passed, fmt::format("Every step was taken, and the record no longer fails {}.",
                                      record.failure->property)};
  }
  if (outcome.exact || bug_changed) return {Exit::passed, "Every step was taken, and it passed."};
  return {Exit::bad_input, "the result has drifted: every step was taken, but the digest differs"};
}

class ReplayCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.required("RECORD", path_, "A record file");
    arguments.text("--bug", "NAME", bug_, "Replay with this planted bug, or with `none`");
    arguments.flag("--state", with_states_, "Show what each step changed");
    arguments.flag("--unfold", unfold_, "Show the inside of each step, if the model can");
    arguments.number("--break-at", break_at_, {1}, "Stop a debugger before this step");
    hang_time_.declare(arguments);
    output_.declare(arguments);
  }

  Exit run() override {
    const Document document(path_);
    if (const Format* format = document.format()) {
      return print_result(*format, document.parse(format->replay), output_);
    }
    record_ = document.record();
    if (!bug_.empty()) {
      const std::string bug = registry::bug_named(registry::model_named(record_.setup.model), bug_);
      bug_changed_ = std::exchange(record_.setup.bug, bug) != bug;
    }
    const bool debugging = process::under_debugger() || break_at_ != 0;
    const Conclusion conclusion = debugging ? replay_here({}) : replay_safely();
    if (conclusion.exit == Exit::bad_input) throw InputError(conclusion.text).in_file(path_);
    print(conclusion.text);
    return conclusion.exit;
  }

 private:
  [[nodiscard]] const model::ModelType& type() const {
    return *registry::model_named(record_.setup.model).type;
  }

  [[nodiscard]] Conclusion replay_here(const run::RunOptions& watched) const {
    run::TraceRecorder recorder(with_states_);
    Breakpoint breakpoint(break_at_);
    if (unfold_) recorder.unfold();
    run::RunOptions options = recorder.options();
    options.heartbeat = watched.heartbeat;
    options.watchers.insert(options.watchers.end(), watched.watchers.begin(),
                            watched.watchers.end());
    options.watchers.push_back(&breakpoint);
    const run::Outcome outcome = campaign::replay_for_failure(type(), record_, std::move(options));
    return tell(RunReport::of(outcome, recorder, recorder.tally(), output_), outcome);
  }

  /// A crash or an `exit` in this process would leave nobody to report it. What the model prints is
  /// shown, unless it is needed to name a crash.
  [[nodiscard]] Conclusion replay_safely() const {
    const process::Timeout timeout = campaign::timeout_for(type(), hang_time_.seconds);
    const std::string expected = record_.failure ? record_.failure->property : "";
    if (expected == process::crash_property || expected == process::leak_property) {
      process::ForkServer server;
      const auto failure = campaign::Sandbox(server, timeout).replay({record_}).record.failure;
      if (failure && process::is_fatal(*failure)) return replay_to_its_death(timeout);
    }
    const process::Watched watched = process::run_watched(
        [this](process::WorkerSide& worker) {
          return process::encode(replay_here(worker.run_options()));
        },
        timeout, {}, process::WorkerOutput::shown);
    if (watched.reply) return process::decode<Conclusion>(*watched.reply);
    return replay_to_its_death(watched.timeout);
  }

  [[nodiscard]] Conclusion replay_to_its_death(process::Timeout timeout) const {
    process::ForkServer server;
    campaign::Sandbox sandbox(server, timeout);
    const run::Outcome outcome = sandbox.replay({.record = record_, .keep_passing_steps = true});
    run::TraceRecorder unused;
    RunReport report = RunReport::of(outcome, unused, {}, output_);
    if (!report.trace.empty()) report.trace = sandbox.trace(outcome.record, with_states_);
    return tell(std::move(report), outcome);
  }

  /// All that is to be printed.
  [[nodiscard]] Conclusion tell(RunReport report, const run::Outcome& outcome) const {
    report.seconds = watch_.seconds();
    Conclusion conclusion = conclude(record_, outcome, bug_changed_);
    if (conclusion.exit == Exit::bad_input) return conclusion;
    if (conclusion.exit == Exit::passed && report.verdict() != verdict::Verdict::passed) {
      conclusion = {exit_of(report.verdict()), "Every step was taken."};
    }
    if (!output_.json) {
      const std::string note = text::printable(conclusion.text);
      return {conclusion.exit, report.text() + note + (note.empty() ? "" : "\n")};
    }
    Json json = report.json();
    if (conclusion.exit == Exit::inconclusive) {
      json["verdict"] = verdict::name_of(verdict::Verdict::inconclusive);
    }
    if (outcome.record.failure) json["failures"][0]["record"] = path_;
    json["exact"] = outcome.exact;
    json["skipped"] = Json::array();
    for (const std::size_t index : outcome.skipped) json["skipped"].push_back(index + 1);
    json["note"] = conclusion.text;
    return {conclusion.exit, json_line(json)};
  }

  std::string path_;
  std::string bug_;
  bool with_states_ = false;
  bool unfold_ = false;
  std::uint64_t break_at_ = 0;
  HangTime hang_time_;
  Output output_;

  run::Record record_;
  bool bug_changed_ = false;
  process::Stopwatch watch_;
};

SIMCHECK_COMMAND(ReplayCommand, "replay", "Run a record again and print its trace");

}  // namespace
}  // namespace simcheck::detail::commands
