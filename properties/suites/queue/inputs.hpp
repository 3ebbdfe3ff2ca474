#pragma once

#include <simcheck/core/kernel/model/step.hpp>
#include <simcheck/core/systems/queue/state.hpp>

// What faults offer to a queue in a given state. Each is one of a few telling cases, so that the
// model checker can try them all.
namespace simcheck::detail::simlab {

Job acceptable_job(const Snapshot& state, Step& step);
Job unacceptable_job(const Snapshot& state, Step& step);

/// The state with one rule of the format broken.
Snapshot damaged(Snapshot state, Step& step);

}  // namespace simcheck::detail::simlab
