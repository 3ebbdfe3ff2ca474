#pragma once

#include <simcheck/core/systems/queueing/engine/simulation.hpp>

namespace simcheck::queueing::detail::suite {

/// Faults like those that users of other queueing simulators have reported.
enum class Bug : std::uint8_t {
  none,
  blocked_job_finishes_again,
  serves_while_down,
  preemption_overfills,
  equal_priority_waits,
  signal_turns_clock_back,
  returning_job_keeps_its_turn,
  reneged_job_keeps_its_place,
  patience_outlasts_the_wait,
  quorum_lets_all_through,
};

/// Makes the ordinary elements, but for one kind that has the bug.
engine::ElementMaker elements_with(Bug bug);

}  // namespace simcheck::queueing::detail::suite
