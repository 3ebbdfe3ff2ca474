#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstring>

#include <simcheck/core/systems/threads/memory/heap.hpp>

namespace simcheck::detail::threads::memory {
namespace {

std::array<Heap*, machine::most_threads + 1> all_heaps = {};

/// Unallocated bytes between blocks, in which a small overflow lands.
constexpr std::size_t gap = 16;

/// Above this size, asking the system for fresh pages is cheaper than writing zeros, and it keeps a
/// run that allocates many large buffers small.
constexpr std::size_t large = std::size_t{256} << 10;

void zero(Address begin, std::size_t size) {
  constexpr Address page = 65536;  // A multiple of every page size in use.
  if (size < large) {
    std::memset(machine::pointer_to(begin), 0, size);
    return;
  }
  const Address first = (begin + page - 1) & ~(page - 1);
  const Address last = (begin + size) & ~(page - 1);
  std::memset(machine::pointer_to(begin), 0, first - begin);
  ::madvise(machine::pointer_to(first), last - first, MADV_DONTNEED);
  std::memset(machine::pointer_to(last), 0, begin + size - last);
}

}  // namespace

Heap& Heap::at(std::size_t index) {
  if (all_heaps[index] == nullptr) all_heaps[index] = new Heap(index);
  return *all_heaps[index];
}

Heap* Heap::holding(Address address) {
  return all_heaps[(address - machine::heaps.begin) / machine::heap_stride];
}

Heap::Heap(std::size_t index) {
  const Address base = machine::heaps.begin + (index * machine::heap_stride);
  machine::map_at({base, base + machine::heap_stride});
  begin_ = next_ = base + machine::cache_colour(index);
}

void* Heap::allocate(std::size_t size, std::size_t alignment, Site site) {
  if (size >= capacity || alignment >= capacity) return nullptr;
  alignment = std::max(alignment, alignof(std::max_align_t));
  const Address address = (next_ + gap + alignment - 1) & ~(alignment - 1);
  if (address + size + gap - (begin_ & ~(machine::heap_stride - 1)) > capacity) return nullptr;
  next_ = address + size;
  set_freed(blocks_.emplace_back(Block{address, size, site}), false);
  return machine::pointer_to(address);
}

Block* Heap::block_near(Address address) {
  const auto after = std::ranges::upper_bound(blocks_, address, {}, &Block::address);
  return after == blocks_.begin() ? nullptr : &*(after - 1);
}

void Heap::set_freed(Block& block, bool freed) {
  block.freed = freed;
  std::uint8_t* const shadow = shadow_of(block.address);
  std::memset(shadow, freed ? 0 : word_size, block.size / word_size);
  shadow[block.size / word_size] = freed ? 0 : block.size % word_size;
}

void Heap::drop_contents(const Block& block) {
  if (block.size >= large) zero(block.address, block.size);
}

void Heap::clear(std::size_t index) {
  Heap* const heap = all_heaps[index];
  if (heap == nullptr || heap->blocks_.empty()) return;
  const std::size_t used = heap->next_ - heap->begin_;
  zero(heap->begin_, used + gap);
  zero(machine::address_of(shadow_of(heap->begin_)), (used / word_size) + 1);
  heap->next_ = heap->begin_;
  heap->blocks_.clear();
}

}  // namespace simcheck::detail::threads::memory
