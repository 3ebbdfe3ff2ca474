#pragma once

#include <compare>
#include <cstdint>
#include <limits>

namespace simcheck {

/// A length of virtual time, in whatever unit the model chooses.
using Ticks = std::int64_t;

/// A point in virtual time. It has its own type so that the model checker can shift it.
struct Instant {
  Ticks ticks = 0;

  static constexpr Instant never() { return {std::numeric_limits<Ticks>::max()}; }

  friend constexpr auto operator<=>(Instant, Instant) = default;

  /// Saturates, so that the longest delay means "never".
  friend constexpr Instant operator+(Instant instant, Ticks delay) {
    Instant sum;
    if (__builtin_add_overflow(instant.ticks, delay, &sum.ticks)) {
      return delay > 0 ? never() : Instant{std::numeric_limits<Ticks>::min()};
    }
    return sum;
  }

  friend constexpr Ticks operator-(Instant later, Instant earlier) {
    return later.ticks - earlier.ticks;
  }
};

/// The delays that a plan allows: any at all, or only those within its limits.
enum class Timing : std::uint8_t { asynchronous, bounded };

}  // namespace simcheck
