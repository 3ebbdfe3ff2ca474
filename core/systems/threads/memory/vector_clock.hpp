#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace simcheck::detail::threads::memory {

/// For each thread, the last of its epochs that happens before some event.
///
/// The first threads' epochs are held in place. Those of the rest are in blocks that clocks share
/// until one of them changes, so that joining two clocks of a thousand threads mostly compares
/// pointers.
class VectorClock {
 public:
  using Epoch = std::int32_t;

  VectorClock() = default;
  VectorClock(const VectorClock& other) { *this = other; }
  ~VectorClock() { release_blocks(); }

  VectorClock& operator=(const VectorClock& other) {
    if (this == &other) return *this;
    first_ = other.first_;
    if (!blocks_.empty() || !other.blocks_.empty()) copy_blocks(other);
    return *this;
  }

  Epoch operator[](std::size_t thread) const {
    if (thread < in_place) return first_[thread];
    const std::size_t index = (thread - in_place) / block_size;
    const Block* const block = index < blocks_.size() ? blocks_[index] : nullptr;
    return block != nullptr ? block->epochs[(thread - in_place) % block_size] : 0;
  }

  void advance(std::size_t thread) {
    if (thread < in_place) {
      ++first_[thread];
    } else {
      ++own_block((thread - in_place) / block_size).epochs[(thread - in_place) % block_size];
    }
  }

  /// Takes the later epoch of each thread.
  void join(const VectorClock& other) {
    const std::array<Epoch, in_place> theirs = other.first_;
    for (std::size_t i = 0; i < in_place; ++i) first_[i] = std::max(first_[i], theirs[i]);
    if (!other.blocks_.empty()) join_blocks(other);
  }

 private:
  static constexpr std::size_t in_place = 16;
  static constexpr std::size_t block_size = 64;

  struct Block {
    std::array<Epoch, block_size> epochs = {};
    std::uint32_t users = 1;
  };

  static void share(Block*& place, Block* block);
  void release_blocks();
  void copy_blocks(const VectorClock& other);
  void join_blocks(const VectorClock& other);
  Block& own_block(std::size_t index);

  std::array<Epoch, in_place> first_ = {};
  std::vector<Block*> blocks_;  // Null stands for zeros.
};

}  // namespace simcheck::detail::threads::memory
