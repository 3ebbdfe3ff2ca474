#include <fmt/format.h>

#include <csignal>

#include <simcheck/core/systems/queue/simlab.hpp>
#include <simcheck/properties/search/campaign/replays.hpp>
#include <simcheck/properties/search/corpus/regression.hpp>
#include <simcheck/tools/commands/documents.hpp>
#include <simcheck/tools/commands/telling.hpp>

namespace simcheck::detail::commands {
namespace {

/// Stops a debugger just before a step is applied.
class Breakpoint final : public run::Watcher {
 public:
  explicit Breakpoint(std::uint64_t step) : step_(step) {}

  void before_step(run::Run& run) override {
    if (run.events() != step_) return;
    const std::string action = fields::printable(run.steps().back().action.text());
    if (!process::under_debugger()) {
      fmt::print(stderr, "simcheck: no debugger to stop before step {}, {}; try gdb --args\n",
                 step_, action);
      return;
    }
    fmt::print(stderr, "simcheck: step {}, {}, is next; set your breakpoints and continue\n", step_,
               action);
    std::raise(SIGTRAP);
  }

 private:
  std::uint64_t step_;
};

struct Conclusion {
  Exit exit;
  std::string text;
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
    arguments.number("--break-at", break_at_, {1}, "Stop a debugger before this step");
    output_.declare(arguments);
  }

  Exit run() override {
    const Document document(path_);
    if (document.is_simlab()) return print_simlab(document.parse(simlab::replay), output_);
    run::Record record = document.record();
    const registry::Model& model = registry::model_named(record.setup.model);
    const std::string recorded_bug = record.setup.bug;
    if (!bug_.empty()) record.setup.bug = registry::bug_named(model, bug_);

    const process::Stopwatch watch;
    const bool fatal = record.failure && process::is_fatal(*record.failure);
    auto [outcome, telling] =
        fatal && !process::under_debugger() ? replay_in_worker(record) : replay_here(model, record);
    telling.seconds = watch.seconds();

    const Conclusion conclusion = conclude(record, outcome, record.setup.bug != recorded_bug);
    if (conclusion.exit == Exit::bad_input) throw InputError(conclusion.text).in_file(path_);
    report(telling, outcome, conclusion);
    return conclusion.exit;
  }

 private:
  [[nodiscard]] std::pair<run::Outcome, Telling> replay_here(const registry::Model& model,
                                                             const run::Record& record) const {
    run::TraceRecorder recorder(with_states_);
    Breakpoint breakpoint(break_at_);
    run::RunOptions options = recorder.options();
    options.watchers.push_back(&breakpoint);
    run::Outcome outcome = campaign::replay_for_failure(*model.type, record, std::move(options));
    Telling telling = Telling::of(outcome, recorder, recorder.tally(), output_);
    return {std::move(outcome), std::move(telling)};
  }

  /// A crash in this process would leave nobody to report it.
  [[nodiscard]] std::pair<run::Outcome, Telling> replay_in_worker(const run::Record& record) const {
    process::ForkServer server;
    campaign::Sandbox sandbox(server);
    run::Outcome outcome = sandbox.replay({.record = record, .keep_passing_steps = true});
    run::TraceRecorder untold;
    Telling telling = Telling::of(outcome, untold, {}, output_);
    if (!telling.trace.empty()) telling.trace = sandbox.trace(outcome.record, with_states_);
    return {std::move(outcome), std::move(telling)};
  }

  void report(const Telling& telling, const run::Outcome& outcome,
              const Conclusion& conclusion) const {
    if (!output_.json) {
      print(telling.text() + fields::printable(conclusion.text) +
            (conclusion.text.empty() ? "" : "\n"));
      return;
    }
    Json json = telling.json();
    if (conclusion.exit == Exit::inconclusive)
      json["verdict"] = verdict::name_of(verdict::Verdict::inconclusive);
    if (outcome.record.failure) json["failures"][0]["record"] = path_;
    json["exact"] = outcome.exact;
    json["skipped"] = Json::array();
    for (const std::size_t index : outcome.skipped) json["skipped"].push_back(index + 1);
    json["note"] = conclusion.text;
    print_json(json);
  }

  std::string path_;
  std::string bug_;
  bool with_states_ = false;
  std::uint64_t break_at_ = 0;
  Output output_;
};

SIMCHECK_COMMAND(ReplayCommand, "replay", "Run a record again and print its trace");

}  // namespace
}  // namespace simcheck::detail::commands
