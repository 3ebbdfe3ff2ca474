#include <algorithm>

#include <simcheck/core/kernel/model/ending.hpp>

namespace simcheck::detail::model {

bool is_idle(const ModelType& type, Instance& instance, const Actions& enabled) {
  return type.has_calm ? !instance.calm() : std::ranges::all_of(enabled, &Action::fault);
}

void state_final_properties(Instance& instance, Step& step) {
  bool& at_end = context_of(step).at_end;
  at_end = true;
  try {
    instance.finish(step);
  } catch (...) {
    at_end = false;
    throw;
  }
  at_end = false;
}

Failure missed_goal(Word goal) { return {goal.text(), "the run ended, and it never came true"}; }

void note_cut_off(Instance& instance, Judgement& judgement) {
  Counts& unmet = judgement.tally->unmet;
  for (const auto& [goal, met] : judgement.goals) {
    if (!met) ++unmet[goal];
  }
  if (!instance.done()) ++unmet[not_done];
  if (instance.awaits_goals()) ++unmet[goals_to_come];
}

}  // namespace simcheck::detail::model
