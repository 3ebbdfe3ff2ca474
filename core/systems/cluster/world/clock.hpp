#pragma once

#include <algorithm>
#include <cstdint>

#include <simcheck/core/kernel/fields/fields.hpp>

namespace simcheck::detail::world {

/// One node's view of time. Its timers feel the drift but, like a monotonic clock, not the jumps.
class NodeClock {
 public:
  [[nodiscard]] Instant read(Instant now) const { return now + offset_at(now); }
  [[nodiscard]] std::int64_t drift() const { return drift_; }

  /// The true time that passes while this clock moves on by `local`, rounded up.
  [[nodiscard]] Ticks true_length(Ticks local) const {
    return drift_ == 0 ? local : rescale(local, 0, drift_);
  }

  /// A wait that is `length` long at one drift, at another. The longest stays the longest.
  static Ticks rescale(Ticks length, std::int64_t old_drift, std::int64_t new_drift) {
    if (length == Instant::never().ticks) return length;
    const base::Int128 scaled =
        ((base::Int128{length} * (100 + old_drift)) + 99 + new_drift) / (100 + new_drift);
    return static_cast<Ticks>(std::min<base::Int128>(scaled, Instant::never().ticks));
  }

  void set_offset(Instant now, Ticks offset) {
    offset_ = offset;
    since_ = drift_ == 0 ? Instant::never() : now;
  }

  void jump(Ticks amount) { offset_ = (Instant{offset_} + amount).ticks; }

  void set_drift(Instant now, std::int64_t percent) {
    const Ticks offset = offset_at(now);
    drift_ = percent;
    set_offset(now, offset);
  }

  [[nodiscard]] bool is_valid() const { return drift_ > -100 && drift_ < 100 && since_.ticks >= 0; }

 private:
  [[nodiscard]] Ticks offset_at(Instant now) const {
    if (drift_ == 0) return offset_;
    return (Instant{offset_} + static_cast<Ticks>(base::Int128{now - since_} * drift_ / 100)).ticks;
  }

  Ticks offset_ = 0;
  std::int64_t drift_ = 0;            // In percent.
  Instant since_ = Instant::never();  // When the offset was right; "never" while it stays right.

 public:
  SIMCHECK_FIELDS(offset_, drift_, since_)
};

}  // namespace simcheck::detail::world
