#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <simcheck/core/kernel/run/replay.hpp>

namespace simcheck::detail::run {
namespace {

/// Decides whether the steps since the `loop` line could repeat for ever on a fair path. On such a
/// path no action stays enabled without being taken, and no fair choice keeps an answer back.
class Cycle {
 public:
  explicit Cycle(Run& run) : first_step_(run.events()), start_(state_of(run)) {
    for (const Action& action : run.enabled()) {
      if (!action.fault) starved_.push_back(action.key());
    }
  }

  /// An action is starved while it stays enabled and is not taken.
  void after_step(Run& run) {
    const RecordedStep& step = run.steps().back();
    for (const Choice& choice : step.asked) {
      if (!choice.fair) continue;
      FairChoice& fair = fair_choices_[{step.action.key(), choice.label.key()}];
      fair.last_answer = std::max(fair.last_answer, choice.high);
      fair.answers.insert(choice.value);
    }
    std::erase(starved_, step.action.key());
    const Actions& enabled = run.enabled();
    std::erase_if(starved_, [&enabled](std::uint64_t key) {
      return std::ranges::find(enabled, key, &Action::key) == enabled.end();
    });
  }

  [[nodiscard]] bool closes_fairly(const Run& run) const {
    const auto gave_every_answer = [](const auto& entry) {
      return std::cmp_greater(entry.second.answers.size(), entry.second.last_answer);
    };
    return run.events() > first_step_ && starved_.empty() &&
           std::ranges::all_of(fair_choices_, gave_every_answer) && state_of(run) == start_;
  }

  [[nodiscard]] std::size_t first_step() const { return first_step_; }

 private:
  struct FairChoice {
    std::int64_t last_answer = 0;  // The first is 0.
    std::set<std::int64_t> answers;
  };

  static std::uint64_t state_of(const Run& run) {
    return run.instance()->fingerprint(run.instance()->time_frame());
  }

  std::size_t first_step_;
  std::uint64_t start_;
  std::vector<std::uint64_t> starved_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, FairChoice>
      fair_choices_;  // By action and label.
};

/// The goal that the record names, if that is still unmet; otherwise any that is.
std::optional<Word> unmet_goal(const Run& run, const Record& record) {
  for (const auto& [goal, met] : run.judgement().goals) {
    if (!met && record.failure && goal.text() == record.failure->property) return goal;
  }
  return run.judgement().unmet_goal();
}

}  // namespace

Outcome outcome_of(Run& run) {
  run.close();
  Outcome outcome;
  outcome.rejected = run.rejected();
  outcome.events = run.events();
  outcome.ended = run.ended();
  outcome.record = run.take_record();
  return outcome;
}

void follow_calm_tail(Run& run) {
  while (run.can_step()) run.step_calmly();
  run.end_if_idle();
}

Outcome replay(const model::ModelType& type, const Record& record, RunOptions options) {
  options.min_steps = record.steps.size();
  Run run(type, record.setup, std::move(options));
  run.start_as(record.start);
  std::vector<std::size_t> skipped;
  std::optional<Cycle> cycle;
  std::size_t index = 0;
  for (; index < record.steps.size() && !run.failure(); ++index) {
    if (index == record.loop) cycle.emplace(run);
    if (!run.can_step() || !run.follow(record.steps[index])) {
      if (!run.failure()) skipped.push_back(index);
    } else if (cycle) {
      cycle->after_step(run);
    }
  }
  const bool exact = !run.rejected() && skipped.empty() && index == record.steps.size() &&
                     record.digest.value_or(run.digest()) == run.digest();

  std::optional<std::size_t> loop;
  if (cycle && !run.failure() && !run.rejected() && cycle->closes_fairly(run)) {
    if (const std::optional<Word> goal = unmet_goal(run, record)) {
      run.fail({goal->text(), "the loop can repeat for ever, and it never comes true"});
      loop = cycle->first_step();
    }
  }
  if (type.has_calm && !record.loop) follow_calm_tail(run);
  run.end_if_idle();

  Outcome outcome = outcome_of(run);
  outcome.record.loop = loop;
  outcome.skipped = std::move(skipped);
  outcome.exact = exact;
  return outcome;
}

Outcome run_at_random(const model::ModelType& type, const Setup& setup, Scheduler& scheduler,
                      RunOptions options) {
  Run run(type, setup, std::move(options));
  run.start(&scheduler);
  while (run.can_step()) run.step_at_random(scheduler);
  run.end_if_idle();
  return outcome_of(run);
}

Outcome run_calmly(const model::ModelType& type, const Setup& setup, RunOptions options) {
  Run run(type, setup, std::move(options));
  run.start();
  follow_calm_tail(run);
  return outcome_of(run);
}

}  // namespace simcheck::detail::run
