#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include <simcheck/core/kernel/base/event_queue.hpp>
#include <simcheck/core/systems/cluster/world/event.hpp>

namespace simcheck::detail::world {

struct TimedSlot {
  Ticks time = 0;
  std::uint32_t serial = 0;
  Slot slot = 0;

  /// One wide comparison needs no branch. No time is negative.
  [[nodiscard]] base::Uint128 rank() const {
    return (static_cast<base::Uint128>(time) << 64) | serial;
  }
  bool operator<(const TimedSlot& other) const { return rank() < other.rank(); }
};

/// A priority queue of slots whose cost does not grow with their number.
///
/// Only the slots up to a time called the edge are kept sorted, in a heap. The rest lie in the
/// unsorted buckets of a hierarchical timing wheel, under the highest byte in which their time
/// differs from the edge, where adding and removing take constant time. When the first slot is
/// wanted and the heap is empty, the edge moves into the earliest bucket. Most timers are replaced
/// before that, and so are never sorted at all.
class TimingWheel {
 public:
  /// Adds the slot, or moves it.
  void put(const TimedSlot& timed) {
    const auto [time, serial, slot] = timed;
    if (slot >= entries_.size()) [[unlikely]] {
      grow(slot);
    }
    Entry& entry = entries_[slot];
    if (entry.place == absent) {
      ++size_;
    } else {
      take_out(entry);
    }
    entry.time = time;
    entry.serial = serial;
    place(slot);
  }

  /// The wheel must hold the slot.
  void erase(Slot slot) {
    take_out(entries_[slot]);
    entries_[slot].place = absent;
    --size_;
  }

  [[nodiscard]] bool holds(Slot slot) const {
    return slot < entries_.size() && entries_[slot].place != absent;
  }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  /// The wheel must not be empty.
  [[nodiscard]] const TimedSlot& top() const {
    while (heap_.empty()) advance_edge();
    return heap_.top();
  }

  /// The first few slots, in no order.
  [[nodiscard]] std::span<const TimedSlot> foremost() const {
    const TimedSlot& root = top();
    return {&root, std::min<std::size_t>(heap_.size(), 5)};  // The heap's root and its children.
  }

  /// Says that the slot will soon be erased.
  void prefetch(Slot slot) const {
    if (slot < entries_.size()) __builtin_prefetch(&entries_[slot]);
  }

  void verify() const;

 private:
  // With a byte to a level, an event a million ticks ahead is moved twice before it is due.
  static constexpr unsigned digit_bits = 8;
  static constexpr std::uint32_t digits = 1U << digit_bits;
  static constexpr std::uint32_t bucket_count = digits * (64 / digit_bits);

  // The places that are not buckets.
  static constexpr std::uint32_t in_heap = bucket_count;
  static constexpr std::uint32_t absent = bucket_count + 1;

  struct Entry {
    Ticks time = 0;
    std::uint32_t serial = 0;
    std::uint32_t place = absent;
    Slot previous = no_slot;  // Its neighbours in its bucket. In the heap, this is its position.
    Slot next = no_slot;
  };

  /// Buckets are numbered in the order of their times. The time must be beyond the edge.
  [[nodiscard]] std::uint32_t bucket_of(Ticks time) const {
    const auto differing = static_cast<std::uint64_t>(time ^ edge_);
    const unsigned level = (63 - static_cast<unsigned>(std::countl_zero(differing))) / digit_bits;
    return (level * digits) + static_cast<std::uint8_t>(time >> (level * digit_bits));
  }

  void place(Slot slot) const {
    Entry& entry = entries_[slot];
    if (entry.time <= edge_) {
      push_on_heap(slot);
      return;
    }
    const std::uint32_t bucket = bucket_of(entry.time);
    entry.place = bucket;
    std::uint64_t& word = occupied_[bucket / 64];
    // All ones if the bucket is empty, which is `no_slot`.
    entry.next = heads_[bucket] | static_cast<Slot>(((word >> (bucket % 64)) & 1) - 1);
    // Writing to the entry itself when the bucket is empty saves a branch that is hard to predict.
    entries_[entry.next == no_slot ? slot : entry.next].previous = slot;
    entry.previous = no_slot;
    heads_[bucket] = slot;
    word |= std::uint64_t{1} << (bucket % 64);
    occupied_words_ |= 1U << (bucket / 64);
  }

  [[nodiscard]] auto note_position() const {
    return [entries = entries_.data()](const TimedSlot& key, std::size_t position) {
      entries[key.slot].previous = static_cast<Slot>(position);
    };
  }

  void grow(Slot slot);
  void take_out(const Entry& entry);
  void push_on_heap(Slot slot) const;
  void advance_edge() const;
  void mark_empty(std::uint32_t bucket) const;

  std::size_t size_ = 0;

  // Finding the first slot sorts a little more, which changes nothing that a caller can see.
  mutable std::vector<Entry> entries_;  // By slot.
  mutable Ticks edge_ = 0;
  mutable base::EventQueue<TimedSlot> heap_;
  mutable std::vector<Slot> heads_;                                  // By bucket, if occupied.
  mutable std::array<std::uint64_t, bucket_count / 64> occupied_{};  // A bit for each bucket.
  mutable std::uint32_t occupied_words_ = 0;  // A bit for each of those words.
};

}  // namespace simcheck::detail::world
