#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include <simcheck/core/systems/cluster/world/timing_wheel.hpp>

namespace simcheck::detail::world {

/// A priority queue of slots, ordered by a time and then a serial, that can move or remove any
/// slot.
///
/// Most clusters have a few dozen events, and for so few nothing is as fast as a sorted array. The
/// first time that a slot is too high for that, all move into a timing wheel.
class Timeline {
 public:
  /// Adds the slot, or moves it. The time must not be negative.
  void put(Slot slot, Instant time, std::uint32_t serial) {
    if (wheel_ || slot >= array_slots) {
      put_in_wheel(slot, time, serial);
      return;
    }
    erase(slot);
    const TimedSlot added{time.ticks, serial, slot};
    std::size_t position = count_++;
    for (; position > 0 && sorted_[position - 1] < added; --position) {
      sorted_[position] = sorted_[position - 1];
    }
    sorted_[position] = added;
    held_ |= std::uint64_t{1} << slot;
  }

  void erase(Slot slot) {
    if (!holds(slot)) return;
    if (wheel_) {
      wheel_->erase(slot);
      return;
    }
    held_ &= ~(std::uint64_t{1} << slot);
    std::size_t position = --count_;
    for (TimedSlot moved = sorted_[position]; moved.slot != slot;) {
      std::swap(moved, sorted_[--position]);
    }
  }

  void clear();

  [[nodiscard]] bool holds(Slot slot) const {
    return wheel_ ? wheel_->holds(slot) : slot < array_slots && ((held_ >> slot) & 1) != 0;
  }
  [[nodiscard]] bool empty() const { return wheel_ ? wheel_->empty() : count_ == 0; }

  /// The timeline must not be empty.
  [[nodiscard]] Slot first() const { return top().slot; }
  [[nodiscard]] Instant first_time() const {
    return empty() ? Instant::never() : Instant{top().time};
  }

  /// The first few slots if there are so many that their events may not be in the cache; else none.
  [[nodiscard]] std::span<const TimedSlot> worth_prefetching() const {
    // So many events fill a first-level cache of 32 KiB.
    return wheel_ && wheel_->size() > 512 ? wheel_->foremost() : std::span<const TimedSlot>();
  }

  /// Says that the slot will soon be erased.
  void prefetch(Slot slot) const {
    if (wheel_) wheel_->prefetch(slot);
  }

  void verify() const;

 private:
  static constexpr Slot array_slots = 64;  // One word has a bit for each.

  [[nodiscard]] const TimedSlot& top() const {
    return wheel_ ? wheel_->top() : sorted_[count_ - 1];
  }
  void put_in_wheel(Slot slot, Instant time, std::uint32_t serial);

  std::size_t count_ = 0;
  std::uint64_t held_ = 0;
  std::optional<TimingWheel> wheel_;
  std::array<TimedSlot, array_slots> sorted_{};  // The first is last, where it is cheap to remove.
};

}  // namespace simcheck::detail::world
