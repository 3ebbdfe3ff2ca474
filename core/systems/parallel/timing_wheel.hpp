#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <deque>
#include <vector>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/kernel/base/event_queue.hpp>
#include <simcheck/core/systems/parallel/message.hpp>

namespace simcheck::detail::parallel {

/// A priority queue of headers that are kept elsewhere, at a cost that does not grow with their
/// number. Only the earliest few are in a heap. The rest lie unsorted in a hierarchical timing
/// wheel, under the highest digit in which their time differs from the heap's edge. When the heap
/// runs out, the earliest bucket fills it or, if that is large, is dealt out to the levels beneath.
class TimingWheel {
 public:
  TimingWheel() = default;
  TimingWheel(const TimingWheel&) = delete;
  TimingWheel& operator=(const TimingWheel&) = delete;
  ~TimingWheel() = default;

  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] MessageHeader* top() const { return near_.top().header; }

  void push(MessageHeader* header) {
    SIMCHECK_ASSERT(header->stamp.time.ticks >= 0);
    const Key key{static_cast<std::uint64_t>(header->stamp.time.ticks), header};
    ++size_;
    if (key.time > edge_ && size_ > 1) [[likely]] {
      file(key);
    } else {
      push_near(key);
    }
  }

  MessageHeader* pop() {
    SIMCHECK_ASSERT(!empty());
    MessageHeader* const earliest = near_.pop().header;
    if (--size_ > 0 && near_.empty()) refill();
    return earliest;
  }

  /// In no order.
  [[nodiscard]] std::vector<MessageHeader*> all() const;

  /// Asserts that the heap, the buckets and their occupancy bits agree. It takes linear time.
  void verify() const;

 private:
  static constexpr unsigned digit_bits = 6;  // So that one word has a bit for each bucket.
  static constexpr std::size_t digits = std::size_t{1} << digit_bits;
  static constexpr std::size_t levels = (64 + digit_bits - 1) / digit_bits;

  struct Key {
    std::uint64_t time;
    MessageHeader* header;

    bool operator<(const Key& other) const {
      if (time == other.time) [[unlikely]] {
        return header->precedes(*other.header);
      }
      return time < other.time;
    }
  };

  /// Buckets are lists of these, so that an empty one holds no memory.
  struct Chunk {
    std::size_t size = 0;
    Chunk* next = nullptr;
    std::array<Key, 31> keys;  // This makes a chunk 512 bytes.
  };

  struct Level {
    std::uint64_t occupied = 0;  // A bit for each bucket.
    std::array<Chunk*, digits> buckets{};
  };

  /// Requires a time beyond the edge.
  void file(Key key) {
    const unsigned number =
        (static_cast<unsigned>(std::bit_width(key.time ^ edge_)) - 1) / digit_bits;
    const std::size_t digit = (key.time >> (number * digit_bits)) % digits;
    Level& level = wheel_[number];
    Chunk*& bucket = level.buckets[digit];
    if (bucket == nullptr || bucket->size == bucket->keys.size()) bucket = new_chunk(bucket);
    bucket->keys[bucket->size++] = key;
    level.occupied |= std::uint64_t{1} << digit;
  }

  void push_near(Key key);
  void refill();
  void redraw_edge();
  void place(Key key);
  Chunk* new_chunk(Chunk* next);

  std::size_t size_ = 0;
  std::uint64_t edge_ = 0;
  base::EventQueue<Key> near_;  // Up to and including the edge. Empty only if the wheel is.
  std::size_t near_pushes_ = 0;

  std::array<Level, levels> wheel_;
  std::deque<Chunk> chunks_;
  Chunk* spare_ = nullptr;
};

}  // namespace simcheck::detail::parallel
