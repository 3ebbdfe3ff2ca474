#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace simcheck::detail::parallel::optimistic {

/// How far a worker may run ahead of global time: less while much of its work is being undone.
class Throttle {
 public:
  explicit Throttle(std::size_t optimism)
      : capacity_(std::max<std::size_t>(optimism, 1)), window_(widest()) {}

  /// The most uncommitted events, ever.
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

  /// With this many uncommitted events, a worker runs none later than those that it has run. The
  /// rest of its capacity is kept for messages that arrive late.
  [[nodiscard]] std::size_t window() const { return window_; }

  /// How many events to run before attending to the other workers.
  [[nodiscard]] std::size_t batch() const { return std::max<std::size_t>(window_ / 8, 1); }

  /// Takes running totals. The window halves when over a quarter of the work is undone and doubles
  /// when under a sixteenth is; the gap between the two keeps it from oscillating.
  void adapt(std::uint64_t events_run, std::uint64_t events_undone) {
    const std::uint64_t run = events_run - run_before_;
    const std::uint64_t undone = events_undone - undone_before_;
    if (run < 4 * window_) return;
    if (undone > run / 4) window_ = std::max(window_ / 2, std::min(narrowest, widest()));
    if (undone < run / 16) window_ = std::min(window_ * 2, widest());
    run_before_ = events_run;
    undone_before_ = events_undone;
  }

 private:
  /// Below this, a worker would attend to the others after every few events.
  static constexpr std::size_t narrowest = 32;

  [[nodiscard]] std::size_t widest() const { return capacity_ - (capacity_ / 2); }

  std::size_t capacity_;
  std::size_t window_;
  std::uint64_t run_before_ = 0;
  std::uint64_t undone_before_ = 0;
};

}  // namespace simcheck::detail::parallel::optimistic
