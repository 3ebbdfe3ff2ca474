#pragma once

#include <chrono>

#include <simcheck/core/kernel/model/step.hpp>

namespace simcheck {

/// A `std::chrono` clock that shows the running model's time, with a tick as a millisecond.
struct Clock {
  using rep = Ticks;
  using period = std::milli;
  using duration = std::chrono::duration<rep, period>;
  using time_point = std::chrono::time_point<Clock>;
  static constexpr bool is_steady = true;

  /// Throws std::logic_error outside a run.
  static time_point now() { return time_point(duration(Step::current().read_clock().ticks)); }
};

}  // namespace simcheck
