#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <simcheck/core/systems/threads/machine/layout.hpp>
#include <simcheck/core/systems/threads/memory/call_stack.hpp>

namespace simcheck::detail::threads::memory {

/// One allocation.
struct Block {
  Address address = 0;
  std::size_t size = 0;
  Site allocated_at = Site::none;
  Site freed_at = Site::none;
  std::uint16_t freed_by = 0;  // A thread's index.
  bool freed = false;
};

/// The heap of one thread of a run, or that of the program's start-up. It hands out no address
/// twice in a run, so any use of a freed block can be caught. A shadow byte for each word says how
/// many of its bytes are allocated.
class Heap {
 public:
  /// What the program allocated before the search began, as its static constructors do.
  static Heap& of_start_up() { return at(machine::most_threads); }
  static Heap& at(std::size_t index);

  /// The address must be in `machine::heaps`. Null if no thread has used that heap.
  static Heap* holding(Address address);

  /// Whether the bytes, which are in `machine::heaps`, all belong to blocks that are not freed.
  static bool is_allocated(Address address, std::size_t size) {
    const Address last = address + size - 1;
    for (Address word = address & ~(word_size - 1); word + word_size <= last; word += word_size) {
      if (*shadow_of(word) != word_size) return false;
    }
    return *shadow_of(last) > last % word_size;
  }

  /// Zeroed memory; null if the heap is full.
  void* allocate(std::size_t size, std::size_t alignment, Site site);

  /// The last block that starts at or before the address; null if there is none.
  Block* block_near(Address address);

  /// Marks a block as freed, or as in use again.
  static void set_freed(Block& block, bool freed);

  /// Gives a large freed block's pages back to the system.
  static void drop_contents(const Block& block);

  /// Forgets every block of that heap, if it has any.
  static void clear(std::size_t index);

  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }

  static constexpr std::size_t capacity = machine::heap_stride / 2;

 private:
  static constexpr std::size_t word_size = 8;

  explicit Heap(std::size_t index);

  static std::uint8_t* shadow_of(Address address) {
    const Address offset = address % machine::heap_stride;
    return machine::pointer_to<std::uint8_t>(address - offset + capacity + (offset / word_size));
  }

  Address begin_;
  Address next_;
  std::vector<Block> blocks_;  // In order of address.
};

}  // namespace simcheck::detail::threads::memory
