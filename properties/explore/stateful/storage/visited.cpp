#include <algorithm>
#include <bit>
#include <cstring>
#include <new>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/kernel/base/hash.hpp>
#include <simcheck/properties/explore/stateful/storage/visited.hpp>

namespace simcheck::detail::explore::stateful {
namespace {

/// The low bits of an exact search's slot, which locate the identity. They allow 64 GiB to a table,
/// and leave enough of the fingerprint to find the home of 200 million states in it.
constexpr int offset_bits = 36;
constexpr std::uint64_t offset_mask = (std::uint64_t{1} << offset_bits) - 1;

fields::Bytes next_identity(const std::uint8_t*& cursor) {
  fields::Unpacker unpacker(cursor);
  const std::size_t size = unpacker.number();
  cursor = unpacker.position() + size;
  return {unpacker.position(), size};
}

}  // namespace

void Visited::Table::allocate(int bits) {
  const std::size_t count = std::size_t{1} << bits;
  pages = Pages::for_table(count * sizeof(std::uint64_t));
  mask = count - 1;
  room = count / 4 * 3;  // When fuller than this, many probes spill into a second cache line.
  shift = 64 - bits;
}

void Visited::Table::grow() {
  if (identities.size() > 0 && shift <= offset_bits) throw std::bad_alloc();
  Table larger;
  larger.allocate(64 - shift + 1);
  for (const std::uint64_t held : std::span(slots(), mask + 1)) {
    if (held == 0) continue;
    *larger.find(held) = held;
    --larger.room;
  }
  larger.identities = std::move(identities);
  larger.stored = stored;
  *this = std::move(larger);
}

inline std::uint64_t* Visited::Table::find(std::uint64_t fingerprint) const {
  for (std::size_t first = home(fingerprint);; first = (first + bucket_slots) & mask) {
    // Trying a whole bucket costs less than a loop whose end no processor can predict.
    unsigned fitting = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < bucket_slots; ++i) {
      const std::uint64_t held = slots()[first + i];
      fitting |= static_cast<unsigned>(held == fingerprint) << i | static_cast<unsigned>(held == 0)
                                                                       << i;
    }
    if (fitting != 0) return &slots()[first + std::countr_zero(fitting)];
  }
}

inline std::uint64_t* Visited::Table::find(std::uint64_t fingerprint,
                                           fields::Bytes identity) const {
  for (std::size_t index = home(fingerprint);; index = (index + 1) & mask) {
    const std::uint64_t held = slots()[index];
    if (held == 0) return &slots()[index];
    if ((held ^ fingerprint) > offset_mask) continue;
    const std::uint8_t* cursor = identities.as<std::uint8_t>() + (held & offset_mask);
    if (std::ranges::equal(next_identity(cursor), identity)) return &slots()[index];
  }
}

std::uint64_t Visited::Table::fill(std::uint64_t* slot, std::uint64_t fingerprint,
                                   fields::Bytes identity) {
  constexpr std::size_t longest_size = 10;
  const std::size_t needed = stored + longest_size + identity.size();
  if (needed > offset_mask) throw std::bad_alloc();
  if (needed > identities.size()) {
    identities.grow(std::bit_ceil(std::max<std::size_t>(needed, std::size_t{1} << 16)));
  }
  const std::uint64_t held = *slot = (fingerprint & ~offset_mask) | stored;

  auto* const bytes = identities.as<std::uint8_t>();
  std::size_t size = identity.size();
  for (; size >= 0x80; size >>= 7) bytes[stored++] = static_cast<std::uint8_t>(size | 0x80);
  bytes[stored++] = static_cast<std::uint8_t>(size);
  std::ranges::copy(identity, bytes + stored);
  stored += identity.size();
  if (--room == 0) grow();
  return held;
}

Visited::Visited(std::size_t shards, bool exact)
    : shards_(shards),
      exact_(exact),
      // With 16 tables or more, growing one needs at most a sixteenth more memory for a moment.
      table_bits_(std::countr_zero(std::bit_ceil(std::max<std::size_t>(16, 4 * shards)))),
      table_mask_((std::uint64_t{1} << table_bits_) - 1),
      tables_(table_mask_ + 1) {
  constexpr int first_bits = 9;  // One page.
  for (Table& table : tables_) table.allocate(first_bits);
}

/// Calls `add(table, fingerprint)` for each, which says whether the state is new.
template <class Add>
void Visited::insert_each(std::span<std::uint64_t> fingerprints, const Add& add) {
  constexpr std::size_t lookahead = 24;  // Enough misses in flight to hide the wait for memory.
  // The prefetch cannot move into this: g++ drops calls to a function that does nothing else.
  const auto bucket_of = [this](std::uint64_t fingerprint) {
    const Table& table = tables_[fingerprint & table_mask_];
    return &table.slots()[table.home(fingerprint)];
  };
  const std::size_t count = fingerprints.size();
  for (const std::uint64_t fingerprint : fingerprints.first(std::min(lookahead, count))) {
    __builtin_prefetch(bucket_of(fingerprint), 1);
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (i + lookahead < count) __builtin_prefetch(bucket_of(fingerprints[i + lookahead]), 1);
    const std::uint64_t fingerprint = fingerprints[i];
    const bool is_new = add(tables_[fingerprint & table_mask_], fingerprint);
    fingerprints[i] = fingerprint & (0 - std::uint64_t{is_new});  // A branch would be a coin toss.
  }
}

void Visited::insert(std::span<std::uint64_t> fingerprints, fields::Bytes identities) {
  if (!exact_) {
    insert_each(fingerprints, [](Table& table, std::uint64_t fingerprint) {
      const bool is_new = std::exchange(*table.find(fingerprint), fingerprint) == 0;
      table.room -= is_new ? 1 : 0;
      if (table.room == 0) table.grow();
      return is_new;
    });
    return;
  }
  const std::uint8_t* cursor = identities.data();
  insert_each(fingerprints, [&cursor](Table& table, std::uint64_t fingerprint) {
    const fields::Bytes identity = next_identity(cursor);
    std::uint64_t* const slot = table.find(fingerprint, identity);
    if (*slot != 0) return false;
    table.fill(slot, fingerprint, identity);
    return true;
  });
  SIMCHECK_ASSERT(cursor == identities.data() + identities.size());
}

std::uint64_t Visited::number_of(std::uint64_t fingerprint, fields::Bytes identity) {
  SIMCHECK_ASSERT(exact_);
  const std::size_t index = fingerprint & table_mask_;
  Table& table = tables_[index];
  std::uint64_t* const slot = table.find(fingerprint, identity);
  const std::uint64_t held = *slot != 0 ? *slot : table.fill(slot, fingerprint, identity);
  return ((held & offset_mask) << table_bits_) | index;
}

bool Visited::contains(std::uint64_t fingerprint, fields::Bytes identity) const {
  const Table& table = tables_[fingerprint & table_mask_];
  return *(exact_ ? table.find(fingerprint, identity) : table.find(fingerprint)) != 0;
}

std::uint64_t Visited::growth_for(std::uint64_t states) const {
  const std::uint64_t generous_share = 2 * states / tables_.size();
  std::uint64_t growth = 0;
  std::uint64_t largest = 0;
  for (const Table& table : tables_) {
    if (table.room > generous_share) continue;
    growth += table.pages.size();
    largest = std::max<std::uint64_t>(largest, table.pages.size());
  }
  return growth + (largest * shards_);  // A shard holds an old table while it fills the new one.
}

void Visited::verify() const {
  for (const Table& table : tables_) {
    std::size_t used = 0;
    for (const std::uint64_t& held : std::span(table.slots(), table.mask + 1)) {
      if (held == 0) continue;
      ++used;
      SIMCHECK_ASSERT(table.find(held) == &held);
      SIMCHECK_ASSERT(exact_ ? (held & offset_mask) < table.stored
                             : &tables_[held & table_mask_] == &table);
    }
    SIMCHECK_ASSERT(used + table.room == (table.mask + 1) / 4 * 3);
  }
}

}  // namespace simcheck::detail::explore::stateful
