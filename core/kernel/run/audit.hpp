#pragma once

#include <cstdint>
#include <functional>
#include <limits>

#include <simcheck/core/kernel/run/replay.hpp>

// The two properties that every model has: snapshot round-trip and replay equality.
namespace simcheck::detail::run {

/// Carries out a recorded run under the options that it is given.
using Execution = std::function<Outcome(RunOptions)>;

struct Audit {
  Outcome outcome;
  bool complete = true;  // False if round trips stopped at the budget.
};

inline constexpr std::uint64_t unlimited_audit = std::numeric_limits<std::uint64_t>::max();

/// Executes once with a snapshot round trip at every step, until `text_budget` bytes of snapshots
/// have been written. Then replays the resulting record, comparing every step. A difference in the
/// replay outranks any other failure, which it makes meaningless.
Audit audit(const model::ModelType& type, const Execution& execute, RunOptions options,
            std::uint64_t text_budget = unlimited_audit);

}  // namespace simcheck::detail::run
