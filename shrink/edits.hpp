#pragma once

#include <cstddef>
#include <functional>

#include <simcheck/core/kernel/run/record.hpp>

// The changes from which passes build their candidates.
namespace simcheck::detail::shrink {

/// The record without the steps, by index, that `doomed` picks.
run::Record without(const run::Record& record, const std::function<bool(std::size_t)>& doomed);

/// Makes a step take the newest of the like actions, whatever caused it.
void prefer_newest(run::RecordedStep& step);

/// Puts each of two words in the place of the other, in the arguments of every step.
void swap_arguments(run::Record& record, Word one, Word other);

/// Moves a number from `from` toward `target`, as far as `accepts` allows. It finds the nearest
/// value if acceptance is monotonic, and tries the few nearest in case it is not.
void approach(base::Int128 from, base::Int128 target,
              const std::function<bool(base::Int128)>& accepts);

}  // namespace simcheck::detail::shrink
