#pragma once

#include <simcheck/core/kernel/base/random.hpp>
#include <simcheck/core/systems/queue/state.hpp>

// Mutations that keep a file consistent. Changing bytes alone would almost never leave its counts,
// counters and lists in agreement, and so would test little but validation.
namespace simcheck::detail::fuzz {

void edit(simlab::Plan& plan, Random& random);

/// Most results are valid, among them states that no run could reach. Throws InputError at times.
void edit(simlab::Snapshot& state, Random& random);

}  // namespace simcheck::detail::fuzz
