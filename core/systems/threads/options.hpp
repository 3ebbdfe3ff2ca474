#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <simcheck/core/kernel/fields/fields.hpp>

namespace simcheck {

/// The plan of a test of real threads. `--set NAME=VALUE` changes a field, and records keep them.
struct ThreadOptions {
  /// The arguments of a program's own `main`, after its name.
  std::vector<std::string> args = {};

  /// If false, a data race is no failure, and threads are switched at the accesses that race.
  bool races = true;
  /// The same for races with one of these texts in a variable's, function's or file's name.
  std::vector<std::string> suppress = {};

  /// For each thread, how many waits may end and how many weak compare-and-swaps may fail without
  /// a cause.
  std::uint32_t spurious = 2;

  /// Threads that could run may be held up, for so long in all, while a sleep ends...
  std::uint32_t early_sleep_ms = 2000;
  /// ...or while a timed wait runs out.
  std::uint32_t early_timeout_ms = 500;

  /// Steps that the search orders freely. As many fair time slices follow, in which the run must
  /// end.
  std::uint32_t max_steps = 10'000;

  /// What `std::thread::hardware_concurrency` says.
  std::uint32_t cpus = 4;

  SIMCHECK_FIELDS(fixed(args), fixed(races), fixed(suppress), fixed(spurious),
                  fixed(early_sleep_ms), fixed(early_timeout_ms), fixed(max_steps), fixed(cpus))
};

}  // namespace simcheck
