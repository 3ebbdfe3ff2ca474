#include <simcheck/core/systems/threads/memory/vector_clock.hpp>

namespace simcheck::detail::threads::memory {

void VectorClock::share(Block*& place, Block* block) {
  if (place == block) return;
  if (block != nullptr) ++block->users;
  if (place != nullptr && --place->users == 0) delete place;
  place = block;
}

void VectorClock::release_blocks() {
  for (Block*& block : blocks_) share(block, nullptr);
}

void VectorClock::copy_blocks(const VectorClock& other) {
  blocks_.resize(std::max(blocks_.size(), other.blocks_.size()));
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    share(blocks_[i], i < other.blocks_.size() ? other.blocks_[i] : nullptr);
  }
}

void VectorClock::join_blocks(const VectorClock& other) {
  blocks_.resize(std::max(blocks_.size(), other.blocks_.size()));
  for (std::size_t i = 0; i < other.blocks_.size(); ++i) {
    Block* const theirs = other.blocks_[i];
    if (theirs == nullptr || theirs == blocks_[i]) continue;
    int ours_later = 0;
    int theirs_later = 1;
    if (const Block* ours = blocks_[i]) {
      theirs_later = 0;
      for (std::size_t j = 0; j < block_size; ++j) {
        ours_later |= ours->epochs[j] > theirs->epochs[j] ? 1 : 0;
        theirs_later |= theirs->epochs[j] > ours->epochs[j] ? 1 : 0;
      }
    }
    if (ours_later == 0) {
      share(blocks_[i], theirs);
    } else if (theirs_later != 0) {
      const std::array<Epoch, block_size> later = theirs->epochs;
      std::array<Epoch, block_size>& epochs = own_block(i).epochs;
      for (std::size_t j = 0; j < block_size; ++j) epochs[j] = std::max(epochs[j], later[j]);
    }
  }
}

VectorClock::Block& VectorClock::own_block(std::size_t index) {
  blocks_.resize(std::max(blocks_.size(), index + 1));
  Block*& block = blocks_[index];
  if (block == nullptr) {
    block = new Block;
  } else if (block->users > 1) {
    --block->users;
    block = new Block{block->epochs};
  }
  return *block;
}

}  // namespace simcheck::detail::threads::memory
