#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include <simcheck/core/kernel/run/event_formatter.hpp>
#include <simcheck/core/kernel/run/trace_recorder.hpp>
#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/properties/search/campaign/liveness_trace.hpp>
#include <simcheck/properties/search/verdict/summary.hpp>

namespace simcheck::detail::campaign {
namespace {

bool has_fault(const run::RecordedStep& step) {
  return step.action.fault || std::ranges::any_of(step.choices, &run::Choice::fault);
}

/// Follows a replay, to learn when a goal was stated and which steps were calm.
class GoalWatcher final : public run::Watcher {
 public:
  explicit GoalWatcher(Word goal) : goal_(goal) {}

  void after_step(run::Run& run) override {
    if (!run.steps().empty()) calm.push_back(is_calm(run.steps().back()));
    const bool* const met = run.judgement().goals.find(goal_);
    if (met == nullptr || *met) {
      unmet_since.reset();
    } else if (!unmet_since) {
      unmet_since = run.events();
    }
    expected_ = run.can_step() ? run.instance()->calm() : std::nullopt;
  }

  std::optional<std::size_t> unmet_since;  // A step's number.
  std::vector<bool> calm;                  // For each step.

 private:
  /// Once the goal is stated, the order of ordinary steps is no longer of note either.
  [[nodiscard]] bool is_calm(const run::RecordedStep& step) const {
    if (has_fault(step)) return false;
    return unmet_since || (expected_ && expected_->is_like(step.action));
  }

  Word goal_;
  std::optional<Action> expected_;
};

run::Fold fold_of(const run::Record& record, std::size_t first, std::size_t last) {
  model::Counts verbs;
  for (std::size_t number = first; number <= last; ++number) {
    ++verbs[record.steps[number - 1].action.verb];
  }
  const std::optional<Ticks> time = record.steps[last - 1].time;
  return {first, last,
          fmt::format("calm{}: {}", time ? fmt::format(" until t={}", *time) : "",
                      text::printable(verdict::describe(verbs)))};
}

std::vector<run::Fold> calm_stretches(const run::Record& record, const GoalWatcher& watcher) {
  // Fewer steps than this are as quickly read as a line about them.
  constexpr std::size_t shortest_fold = 5;
  std::vector<run::Fold> folds;
  const auto is_folded = [&](std::size_t number) {
    return number <= watcher.calm.size() && watcher.calm[number - 1] &&
           number != watcher.unmet_since;
  };
  for (std::size_t first = 1, last = 1; first <= record.steps.size(); first = ++last) {
    if (!is_folded(first)) continue;
    while (is_folded(last + 1) && last != record.loop) ++last;
    if (last - first + 1 >= shortest_fold) folds.push_back(fold_of(record, first, last));
  }
  return folds;
}

/// As in `n1.log` for `n1.log[3].term`, so that a growing container counts as one field.
std::string field_of(const text::Change& change) {
  const std::string field = change.path.substr(0, change.path.find('['));
  return field.empty() ? "the state" : field;
}

/// The fields that change over and over to the end, such as a count of heartbeats.
std::set<std::string> restless_fields(const std::vector<run::StepTrace>& steps, std::size_t since) {
  // A field that has changed in two steps of the second half of the wait is not settling.
  std::map<std::string, std::set<std::size_t>> late_changes;
  for (std::size_t number = ((since + steps.size()) / 2); number < steps.size(); ++number) {
    for (const text::Change& change : steps[number].changes)
      late_changes[field_of(change)].insert(number);
  }
  std::set<std::string> restless;
  for (const auto& [field, numbers] : late_changes) {
    if (numbers.size() >= 2) restless.insert(field);
  }
  return restless;
}

std::string last_lasting_change(const run::Record& record, const std::vector<run::StepTrace>& steps,
                                const std::set<std::string>& restless) {
  for (std::size_t number = std::min(steps.size() - 1, record.steps.size()); number > 0; --number) {
    std::set<std::string> changed;
    for (const text::Change& change : steps[number].changes) {
      if (!restless.contains(field_of(change))) changed.insert(field_of(change));
    }
    if (changed.empty()) continue;
    return fmt::format("step {}, {}, changed {}", number, run::headline(record.steps[number - 1]),
                       fmt::join(changed, ", "));
  }
  return "none since the start";
}

/// One line for each node or other large part. `replay --state` shows whatever is cut.
std::string state_lines(const Value& state) {
  constexpr std::size_t most_parts = 8;
  constexpr std::size_t longest_part = 300;
  const auto cut = [](const std::string& text) {
    return text.size() > longest_part ? text.substr(0, longest_part) + "..." : text;
  };
  const std::string whole = text::to_text(state);
  if (state.kind != Value::Kind::object || whole.size() < text::text_width) {
    return verdict::summary_line("state since", cut(whole));
  }
  std::string text = "  state since:\n";
  for (std::size_t i = 0; i < std::min(state.items.size(), most_parts); ++i) {
    const Value& part = state.items[i];
    text += "  " + verdict::summary_line(text::printable(part.key), cut(text::to_text(part)));
  }
  const std::size_t left_out = state.items.size() - std::min(state.items.size(), most_parts);
  return left_out == 0 ? text : text + fmt::format("    and {} more\n", left_out);
}

std::string what_is_stuck(const run::Record& record, std::size_t since,
                          run::TraceRecorder& recorder) {
  std::string text = verdict::summary_line(
      "stuck", fmt::format("{} has been unmet since {}", record.failure->property,
                           since == 0 ? "the start" : fmt::format("step {}", since)));
  if (recorder.last_state().kind == Value::Kind::nil) return text;
  const std::vector<run::StepTrace>& steps = recorder.step_traces();
  const std::set<std::string> restless = restless_fields(steps, since);
  text += verdict::summary_line("last progress", last_lasting_change(record, steps, restless));
  text += verdict::summary_line("still changing", fmt::to_string(fmt::join(restless, ", ")));
  return text + state_lines(recorder.last_state());
}

}  // namespace

std::optional<std::string> liveness_trace(const model::ModelType& type, const run::Record& record,
                                          model::Heartbeat* heartbeat) {
  if (!record.failure || !record.failure->site.empty() || type.isolated) return std::nullopt;
  const Word goal = Word::intern(record.failure->property);
  run::RunOptions options{.max_steps = record.steps.size(), .heartbeat = heartbeat};
  model::Tally tally;
  options.tally = &tally;
  replay(type, record, options);
  if (tally.properties_of(PropertyKind::eventually).find(goal) == nullptr) return std::nullopt;

  GoalWatcher watcher(goal);
  run::TraceRecorder recorder(/*with_states=*/true);
  options = recorder.options();
  options.max_steps = record.steps.size();
  options.heartbeat = heartbeat;
  options.watchers.push_back(&watcher);
  replay(type, record, std::move(options));
  if (!watcher.unmet_since) return std::nullopt;

  const std::string stuck = what_is_stuck(record, *watcher.unmet_since, recorder);
  std::vector<run::StepTrace> steps = recorder.step_traces();
  for (run::StepTrace& step : steps) step.changes.clear();
  // A record that fits on a screen is shown whole. In a longer one, only faults keep their events.
  constexpr std::size_t most_steps_shown_whole = 20;
  if (record.steps.size() <= most_steps_shown_whole) return run::trace_text(record, steps) + stuck;
  for (std::size_t number = 0; number < std::min(steps.size(), record.steps.size() + 1); ++number) {
    if (number == 0 || !has_fault(record.steps[number - 1])) steps[number].events.clear();
  }
  return run::trace_text(record, steps, calm_stretches(record, watcher)) + stuck;
}

}  // namespace simcheck::detail::campaign
