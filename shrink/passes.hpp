#pragma once

#include <simcheck/shrink/gate.hpp>

// Passes only propose. The gate decides.
namespace simcheck::detail::shrink {

// In deletions.cpp.
void keep_only_faults(Gate& gate);
void delete_groups(Gate& gate);
void delete_runs(Gate& gate);
void delete_single_steps(Gate& gate);
void delete_lines(Gate& gate);
void delete_pairs(Gate& gate);

// In order.cpp.
void join_turns(Gate& gate);
void move_steps(Gate& gate);
void take_newest(Gate& gate);

// In step_values.cpp.
void renumber_arguments(Gate& gate);
void recast_actors(Gate& gate);
void substitute_steps(Gate& gate);
void simplify_choices(Gate& gate);
void simplify_times(Gate& gate);

// In plan_passes.cpp.
void delete_plan_elements(Gate& gate);
void delete_plan_pairs(Gate& gate);
void simplify_plan_values(Gate& gate);
void drop_participants(Gate& gate);

// In plan_trades.cpp.
void plan_for_earlier_steps(Gate& gate);
void trade_faults_for_elements(Gate& gate);

/// Offers a changed plan, and then the plan on its own, since it may fail best by other steps.
bool offer_plan(Gate& gate, const run::Record& candidate);

/// Passes that try every pair of steps or plan elements leave out those farther apart than this.
inline constexpr std::size_t pair_reach = 48;

}  // namespace simcheck::detail::shrink
