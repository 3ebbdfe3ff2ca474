#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <new>

#include <simcheck/properties/explore/visited.hpp>

namespace simcheck::detail::explore {
namespace {

/// Zeroed pages, and huge ones where the system has them: a probe then costs one cache miss and no
/// walk of the page table.
void* map_zeroed(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const std::size_t slack = bytes >= huge_page ? huge_page : 0;
  void* const mapped =
      mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  if (slack == 0) return mapped;

  const std::size_t before = (0 - reinterpret_cast<std::uintptr_t>(mapped)) % huge_page;
  char* const start = static_cast<char*>(mapped) + before;
  if (before > 0) munmap(mapped, before);
  munmap(start + bytes, slack - before);
#ifdef MADV_HUGEPAGE
  madvise(start, bytes, MADV_HUGEPAGE);
#endif
  return start;
}

}  // namespace

void Visited::Unmap::operator()(std::uint64_t* slots) const { munmap(slots, bytes); }

void Visited::Shard::allocate(int bits) {
  const std::size_t count = std::size_t{1} << bits;
  const std::size_t bytes = count * sizeof(std::uint64_t);
  slots = {static_cast<std::uint64_t*>(map_zeroed(bytes)), Unmap{bytes}};
  mask = count - 1;
  room = count / 4 * 3;
  shift = 64 - bits;
}

void Visited::Shard::grow() {
  Shard larger;
  larger.allocate(64 - shift + 1);
  for (const std::uint64_t name : std::span(slots.get(), mask + 1)) {
    if (name == 0) continue;
    *larger.find(name) = name;
    --larger.room;
  }
  *this = std::move(larger);
}

/// The slot that holds the name, or the free one that would.
inline std::uint64_t* Visited::Shard::find(std::uint64_t name) const {
  for (std::size_t first = home(name);; first = (first + bucket_slots) & mask) {
    // Trying a whole bucket costs less than a loop whose end no processor can predict.
    unsigned fitting = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < bucket_slots; ++i) {
      const std::uint64_t held = slots[first + i];
      fitting |= static_cast<unsigned>(held == name) << i | static_cast<unsigned>(held == 0) << i;
    }
    if (fitting != 0) return &slots[first + std::countr_zero(fitting)];
  }
}

Visited::Visited(std::size_t lanes)
    : lanes_(lanes),
      shard_bits_(std::countr_zero(std::bit_ceil(std::max<std::size_t>(16, 4 * lanes)))),
      shard_mask_((std::uint64_t{1} << shard_bits_) - 1),
      shards_(shard_mask_ + 1) {
  constexpr int first_bits = 9;
  for (Shard& shard : shards_) shard.allocate(first_bits);
}

void Visited::sift(std::span<std::uint64_t> names) {
  constexpr std::size_t lookahead = 24;  // Enough misses in flight to hide the wait for memory.
  // The prefetch cannot move into this: g++ drops calls to a function that does nothing else.
  const auto bucket_of = [this](std::uint64_t name) {
    const Shard& shard = shards_[name & shard_mask_];
    return &shard.slots[shard.home(name)];
  };
  for (const std::uint64_t name : names.first(std::min(lookahead, names.size()))) {
    __builtin_prefetch(bucket_of(name), 1);
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (i + lookahead < names.size()) __builtin_prefetch(bucket_of(names[i + lookahead]), 1);
    const std::uint64_t name = names[i];
    Shard& shard = shards_[name & shard_mask_];
    std::uint64_t* const slot = shard.find(name);
    names[i] = name ^ *slot;
    shard.room -= *slot == 0 ? 1 : 0;
    *slot = name;
    if (shard.room == 0) shard.grow();
  }
}

bool Visited::contains(std::uint64_t name) const {
  return *shards_[name & shard_mask_].find(name) == name;
}

std::uint64_t Visited::growth_for(std::uint64_t names) const {
  const std::uint64_t generous_share = 2 * names / shards_.size();
  std::uint64_t growth = 0;
  std::uint64_t largest = 0;
  for (const Shard& shard : shards_) {
    if (shard.room > generous_share) continue;
    growth += shard.slots.get_deleter().bytes;
    largest = std::max<std::uint64_t>(largest, shard.slots.get_deleter().bytes);
  }
  return growth + (largest * lanes_);  // A lane holds an old table while it fills the new one.
}

}  // namespace simcheck::detail::explore
