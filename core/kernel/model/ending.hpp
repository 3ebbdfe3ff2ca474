#pragma once

#include <simcheck/core/kernel/model/instance.hpp>

// The rules for the end of a run, which every search shares. A run comes to its end when nothing
// but faults can happen. It is cut off if it reaches the model's `max_steps` before that.
namespace simcheck::detail::model {

/// Whether the model has come to its end. `enabled` is read only if the model has no `calm`.
bool is_idle(const ModelType& type, Instance& instance, const Actions& enabled);

/// States the properties of the end: `done` and `finish`. Any goal is then due.
void state_final_properties(Instance& instance, Step& step);

/// The failure of a goal that was still unmet at the end.
Failure missed_goal(Word goal);

/// Counts in the tally each goal that a run lacked when it was cut off. That is no failure, since
/// more steps might have met the goal, but it is no pass either.
void note_cut_off(Instance& instance, Judgement& judgement);

}  // namespace simcheck::detail::model
