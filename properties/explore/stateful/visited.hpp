#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace simcheck::detail::explore::stateful {

/// The fingerprints of the states that one process has seen, in open-addressed tables.
///
/// Fingerprints are dealt to shards. Each shard may be written by one thread while others write
/// theirs, so there are no locks. A shard has several tables, so that growing takes little spare
/// memory.
class Visited {
 public:
  explicit Visited(std::size_t shards);

  [[nodiscard]] std::size_t shard_of(std::uint64_t fingerprint) const {
    return ((fingerprint & table_mask_) * shards_) >> table_bits_;
  }

  /// Adds fingerprints of one shard, in order, and overwrites with 0 those that were there already.
  void insert(std::span<std::uint64_t> fingerprints);

  [[nodiscard]] bool contains(std::uint64_t fingerprint) const;

  /// The bytes that adding this many fingerprints would be likely to allocate.
  [[nodiscard]] std::uint64_t growth_for(std::uint64_t fingerprints) const;

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(std::uint64_t* slots) const;
  };

  static constexpr std::size_t bucket_slots = 8;  // One cache line.

  /// A fingerprint's home bucket is given by its top bits, so growing moves fingerprints in order.
  /// 0 is a free slot.
  struct alignas(64) Table {
    void allocate(int bits);
    void grow();
    [[nodiscard]] std::size_t home(std::uint64_t fingerprint) const {
      return (fingerprint >> shift) / bucket_slots * bucket_slots;
    }
    [[nodiscard]] std::uint64_t* find(std::uint64_t fingerprint) const;

    std::unique_ptr<std::uint64_t[], Unmap> slots;
    std::size_t mask = 0;
    std::size_t room = 0;  // Fingerprints that it can still take before it grows.
    int shift = 0;
  };

  std::size_t shards_;
  int table_bits_;
  std::uint64_t table_mask_;
  std::vector<Table> tables_;
};

}  // namespace simcheck::detail::explore::stateful
