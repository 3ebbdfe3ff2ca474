#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <simcheck/core/kernel/fields/packer.hpp>
#include <simcheck/properties/explore/stateful/storage/pages.hpp>

namespace simcheck::detail::explore::stateful {

/// The states that one process has seen, in open-addressed hash tables.
///
/// Ordinarily a slot holds a state's fingerprint, and nothing else is kept. In an exact search it
/// holds the top of the fingerprint, and says where the state's whole identity is stored.
///
/// Fingerprints are dealt to shards. One thread may write to a shard while others write to theirs,
/// so there are no locks. A shard has several tables, so that growing one takes little spare
/// memory.
class Visited {
 public:
  Visited(std::size_t shards, bool exact);

  [[nodiscard]] std::size_t shard_of(std::uint64_t fingerprint) const {
    return ((fingerprint & table_mask_) * shards_) >> table_bits_;
  }

  /// Adds states of one shard, in order, and overwrites with 0 the fingerprints of those that were
  /// there already. In an exact search, `identities` holds what `append_identity` wrote for each.
  void insert(std::span<std::uint64_t> fingerprints, fields::Bytes identities = {});
  static void append_identity(fields::Packer& identities, fields::Bytes identity) {
    identities.number(identity.size());
    identities.raw(identity.data(), identity.size());
  }

  /// For an exact search: adds the state if it is new, and gives a number that no other has. That
  /// is never 0.
  std::uint64_t number_of(std::uint64_t fingerprint, fields::Bytes identity);

  /// The identity matters only in an exact search.
  [[nodiscard]] bool contains(std::uint64_t fingerprint, fields::Bytes identity) const;

  /// The bytes that adding this many states would be likely to allocate.
  [[nodiscard]] std::uint64_t growth_for(std::uint64_t states) const;

  /// Asserts that every slot can be found, and that the counts of free slots are right. It takes
  /// linear time.
  void verify() const;

 private:
  static constexpr std::size_t bucket_slots = 8;  // One cache line.

  /// A fingerprint's home bucket is given by its top bits, so growing moves slots in order. A free
  /// slot holds 0.
  struct alignas(64) Table {
    void allocate(int bits);
    void grow();
    [[nodiscard]] std::uint64_t* slots() const { return pages.as<std::uint64_t>(); }
    [[nodiscard]] std::size_t home(std::uint64_t fingerprint) const {
      return (fingerprint >> shift) / bucket_slots * bucket_slots;
    }

    // Each gives the slot that holds the state, or the free one that would.
    [[nodiscard]] std::uint64_t* find(std::uint64_t fingerprint) const;
    [[nodiscard]] std::uint64_t* find(std::uint64_t fingerprint, fields::Bytes identity) const;

    /// Stores an identity in a free slot, and returns what the slot then holds.
    std::uint64_t fill(std::uint64_t* slot, std::uint64_t fingerprint, fields::Bytes identity);

    Pages pages;
    std::size_t mask = 0;
    std::size_t room = 0;  // States that it can still take before it grows.
    int shift = 0;

    Pages identities;        // Each is its size, then its bytes.
    std::size_t stored = 1;  // Bytes of those in use. None is at 0, so no full slot holds 0.
  };

  template <class Add>
  void insert_each(std::span<std::uint64_t> fingerprints, const Add& add);

  std::size_t shards_;
  bool exact_;
  int table_bits_;
  std::uint64_t table_mask_;
  std::vector<Table> tables_;
};

}  // namespace simcheck::detail::explore::stateful
