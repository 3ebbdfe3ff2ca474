#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace simcheck::detail::threads {

/// Tells when a thread is waiting in a loop: it comes to the same scheduling points again and
/// again, while no thread makes *progress*, which is any change that another could see.
class SpinDetector {
 public:
  /// `key` names the point and its object, and `progress` counts the run's changes so far. Returns
  /// whether the thread has been here since the last of them.
  bool note_point(std::uint64_t key, std::uint64_t progress, std::uint32_t locks_held) {
    if (progress != progress_) {
      progress_ = progress;
      idle_timeouts_ = 0;
      restart();
    }
    fewest_locks_ = count_ == 0 ? locks_held : std::min(fewest_locks_, locks_held);
    if (std::find(points_.begin(), points_.begin() + count_, key) != points_.begin() + count_) {
      ++repeats_;
      return true;
    }
    if (count_ < points_.size()) points_[count_++] = key;
    repeats_ = 0;
    free_points = 0;
    return false;
  }

  /// Whether it has gone round twice, and now holds none of the locks that the loop takes.
  [[nodiscard]] bool spins(std::uint32_t locks_held) const {
    return repeats_ > 2 * count_ && locks_held == fewest_locks_;
  }

  [[nodiscard]] std::uint32_t repeats() const { return repeats_; }

  /// A loop that sleeps gives way to other threads by itself, and moves the clock.
  void note_timeout() {
    ++idle_timeouts_;
    restart();
  }

  /// Whether it has slept twice and found nothing changed.
  [[nodiscard]] bool polls(std::uint64_t progress) const {
    return progress == progress_ && idle_timeouts_ >= 2;
  }

  /// Notes a plain access, which is no scheduling point. Returns true, now and then, in a loop that
  /// keeps to a few addresses and has no such point, as `while (!flag) {}` does.
  bool note_access(std::uintptr_t address) {
    constexpr std::uint32_t accesses_for_a_point = 1000;
    if (std::find(addresses_.begin(), addresses_.end(), address) == addresses_.end()) {
      addresses_[next_address_++ % addresses_.size()] = address;
      same_accesses_ = 0;
    }
    return ++same_accesses_ % accesses_for_a_point == 0;
  }

  void note_other_than_access() { same_accesses_ = 0; }

  /// Repeated points that the thread may pass without stopping.
  std::int64_t free_points = 0;
  /// It has been asked in this loop whether it goes on spinning.
  bool asked = false;

 private:
  void restart() {
    count_ = repeats_ = 0;
    free_points = 0;
    asked = false;
  }

  std::uint64_t progress_ = 0;
  std::uint32_t count_ = 0;
  std::uint32_t repeats_ = 0;
  std::uint32_t fewest_locks_ = 0;
  std::uint32_t idle_timeouts_ = 0;

  std::array<std::uintptr_t, 4> addresses_ = {};
  std::uint32_t next_address_ = 0;
  std::uint32_t same_accesses_ = 0;

  // A longer loop than this is not recognised, and is left to the fair end of the run.
  std::array<std::uint64_t, 32> points_ = {};
};

}  // namespace simcheck::detail::threads
