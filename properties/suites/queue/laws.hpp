#pragma once

#include <simcheck/core/kernel/model/check.hpp>
#include <simcheck/core/systems/queue/state.hpp>

// What must hold of any first-come-first-served queue, stated without a second queue to look at.
namespace simcheck::detail::simlab {

/// `job-conservation` and `no-idle-server`.
void check_state(Check& check, const Snapshot& state);

/// `clock-never-falls`, `event-order`, `fifo-order` and `duration-bounds`.
void check_transition(Check& check, const Snapshot& before, const Transition& transition,
                      const Snapshot& after);

/// `Check::equal`, but showing only the first field that differs.
bool check_same(Check& check, Word property, const Snapshot& expected, const Snapshot& actual);

}  // namespace simcheck::detail::simlab
