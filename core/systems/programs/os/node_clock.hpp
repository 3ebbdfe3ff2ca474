#pragma once

#include <cstdint>

#include <simcheck/core/kernel/base/hash.hpp>
#include <simcheck/core/systems/linux/net/network.hpp>

namespace simcheck::detail::os {

/// How a node's clocks relate to the true time of the run. Drift moves both its monotonic clock and
/// its wall clock, while skews and jumps move the wall clock alone.
class NodeClock {
  using Nanoseconds = sys::Nanoseconds;

 public:
  [[nodiscard]] Nanoseconds monotonic_at(Nanoseconds now) const {
    return reading_ + static_cast<Nanoseconds>(base::Int128{now - since_} * rate_ / 100);
  }

  /// The first true time at which the monotonic clock shows this.
  [[nodiscard]] Nanoseconds true_time_of(Nanoseconds monotonic) const {
    if (monotonic == sys::forever) return sys::forever;
    const base::Int128 time =
        since_ + (((base::Int128{monotonic - reading_} * 100) + rate_ - 1) / rate_);
    return time < sys::forever ? static_cast<Nanoseconds>(time) : sys::forever;
  }

  /// What to add to the monotonic clock for the wall clock.
  [[nodiscard]] Nanoseconds realtime_offset() const { return offset_; }

  void jump(Nanoseconds amount) { offset_ += amount; }
  void skew(Nanoseconds now, Nanoseconds amount) {
    offset_ = first_day + now + amount - monotonic_at(now);
  }
  void set_drift(Nanoseconds now, std::int64_t percent) {
    reading_ = monotonic_at(now);
    since_ = now;
    rate_ = 100 + percent;
  }

  /// Every run starts at midnight UTC on 1 January 2024.
  static constexpr Nanoseconds first_day = 1'704'067'200 * net::second;
  /// Some programs take a monotonic time near 0 to mean "never".
  static constexpr Nanoseconds first_reading = 1000 * net::second;

 private:
  Nanoseconds since_ = 0;
  Nanoseconds reading_ = first_reading;
  std::int64_t rate_ = 100;  // In percent.
  Nanoseconds offset_ = first_day - first_reading;
};

}  // namespace simcheck::detail::os
