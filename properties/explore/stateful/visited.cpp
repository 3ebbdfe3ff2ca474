#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <new>

#include <simcheck/properties/explore/stateful/visited.hpp>

namespace simcheck::detail::explore::stateful {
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

void Visited::Table::allocate(int bits) {
  const std::size_t count = std::size_t{1} << bits;
  const std::size_t bytes = count * sizeof(std::uint64_t);
  slots = {static_cast<std::uint64_t*>(map_zeroed(bytes)), Unmap{bytes}};
  mask = count - 1;
  room = count / 4 * 3;
  shift = 64 - bits;
}

void Visited::Table::grow() {
  Table larger;
  larger.allocate(64 - shift + 1);
  for (const std::uint64_t fingerprint : std::span(slots.get(), mask + 1)) {
    if (fingerprint == 0) continue;
    *larger.find(fingerprint) = fingerprint;
    --larger.room;
  }
  *this = std::move(larger);
}

/// The slot that holds the fingerprint, or the free one that would.
inline std::uint64_t* Visited::Table::find(std::uint64_t fingerprint) const {
  for (std::size_t first = home(fingerprint);; first = (first + bucket_slots) & mask) {
    // Trying a whole bucket costs less than a loop whose end no processor can predict.
    unsigned fitting = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < bucket_slots; ++i) {
      const std::uint64_t held = slots[first + i];
      fitting |= static_cast<unsigned>(held == fingerprint) << i | static_cast<unsigned>(held == 0)
                                                                       << i;
    }
    if (fitting != 0) return &slots[first + std::countr_zero(fitting)];
  }
}

Visited::Visited(std::size_t shards)
    : shards_(shards),
      table_bits_(std::countr_zero(std::bit_ceil(std::max<std::size_t>(16, 4 * shards)))),
      table_mask_((std::uint64_t{1} << table_bits_) - 1),
      tables_(table_mask_ + 1) {
  constexpr int first_bits = 9;
  for (Table& table : tables_) table.allocate(first_bits);
}

void Visited::insert(std::span<std::uint64_t> fingerprints) {
  constexpr std::size_t lookahead = 24;  // Enough misses in flight to hide the wait for memory.
  // The prefetch cannot move into this: g++ drops calls to a function that does nothing else.
  const auto bucket_of = [this](std::uint64_t fingerprint) {
    const Table& table = tables_[fingerprint & table_mask_];
    return &table.slots[table.home(fingerprint)];
  };
  for (const std::uint64_t fingerprint :
       fingerprints.first(std::min(lookahead, fingerprints.size()))) {
    __builtin_prefetch(bucket_of(fingerprint), 1);
  }
  for (std::size_t i = 0; i < fingerprints.size(); ++i) {
    if (i + lookahead < fingerprints.size())
      __builtin_prefetch(bucket_of(fingerprints[i + lookahead]), 1);
    const std::uint64_t fingerprint = fingerprints[i];
    Table& table = tables_[fingerprint & table_mask_];
    std::uint64_t* const slot = table.find(fingerprint);
    fingerprints[i] = fingerprint ^ *slot;
    table.room -= *slot == 0 ? 1 : 0;
    *slot = fingerprint;
    if (table.room == 0) table.grow();
  }
}

bool Visited::contains(std::uint64_t fingerprint) const {
  return *tables_[fingerprint & table_mask_].find(fingerprint) == fingerprint;
}

std::uint64_t Visited::growth_for(std::uint64_t fingerprints) const {
  const std::uint64_t generous_share = 2 * fingerprints / tables_.size();
  std::uint64_t growth = 0;
  std::uint64_t largest = 0;
  for (const Table& table : tables_) {
    if (table.room > generous_share) continue;
    growth += table.slots.get_deleter().bytes;
    largest = std::max<std::uint64_t>(largest, table.slots.get_deleter().bytes);
  }
  return growth + (largest * shards_);  // A shard holds an old table while it fills the new one.
}

}  // namespace simcheck::detail::explore::stateful
