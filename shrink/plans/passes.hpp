#pragma once

#include <simcheck/shrink/gate/gate.hpp>

// Passes that change the plan and the steps together. Steps often name the plan's elements, by a
// value or by a position, so a simpler plan may fail only with steps that are changed to match.
// The passes in choices/ simplify the plan's values alone. plans_test.cpp tests each example.
namespace simcheck::detail::shrink::plans {

// In elements.cpp.

/// Exchanges the plan for simpler ones from the model's own generator, if it has one.
///
///     plan ids=[153 173 104]   =>   plan ids=[100 110]
void take_generated_plans(gate::Gate& gate);

/// Deletes elements of a list, and renumbers the steps that name later ones by position.
///
///     plan jobs=[5 6 7]; run 2   =>   plan jobs=[7]; run 0
void delete_elements(gate::Gate& gate);

/// Lowers a number by which steps name something, in the plan and in those steps.
///
///     plan id=40; run 40   =>   plan id=0; run 0
void lower_ids(gate::Gate& gate);

/// Lowers a number that counts actors, and moves up the actors after the one that goes.
///
///     plan nodes=3; act n1; act n3   =>   plan nodes=2; act n1; act n2
void drop_participants(gate::Gate& gate);

// In trades.cpp. These may make the plan no simpler, for the sake of a shorter run.

/// Moves a number that is the time of one step to the time of an earlier one. A failure may need
/// the two to coincide, and then no number between them fails, so halving never gets there.
///
///     plan alarm=30; 10 tick; 20 tick; 30 tick   =>   plan alarm=10; 10 tick
void plan_for_earlier_steps(gate::Gate& gate);

/// Replaces a fault that only adds something by one more element of a list in the plan.
///
///     plan jobs=[1]; add-job; run   =>   plan jobs=[1 1]; run
void trade_faults_for_elements(gate::Gate& gate);

}  // namespace simcheck::detail::shrink::plans
