#pragma once

#include <cstdint>
#include <vector>

#include <simcheck/core/kernel/run/replay.hpp>
#include <simcheck/core/systems/queue/state.hpp>

namespace simcheck::detail::fuzz {

/// Runs stop here, so that no input is slow.
inline constexpr std::uint64_t most_steps = 200;

/// Puts the set-up in canonical form and gives its model, or null if it is refused.
const model::ModelType* model_of(run::Setup& setup);

/// Ids do not count: a writer leaves out those that no step refers to.
bool same_steps(std::vector<run::RecordedStep> left, std::vector<run::RecordedStep> right);

/// Without a planted bug, no property may fail.
void require_sound(const run::Run& run);
void require_sound(const run::Outcome& outcome);

/// Restores the queue's model from the state, and runs it on with a few faults.
void require_runs_on(const simlab::Snapshot& state);

}  // namespace simcheck::detail::fuzz
