#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace simcheck::detail::explore {

/// The names of the states that one process has seen, in open-addressed tables.
///
/// Names are dealt to lanes. Each lane may be written by one thread while others write theirs, so
/// there are no locks. A lane has several tables, so that growing takes little spare memory.
class Visited {
 public:
  explicit Visited(std::size_t lanes);

  [[nodiscard]] std::size_t lane_of(std::uint64_t name) const {
    return ((name & shard_mask_) * lanes_) >> shard_bits_;
  }

  /// Adds names of one lane, in order, and overwrites with 0 those that were there already.
  void sift(std::span<std::uint64_t> names);

  [[nodiscard]] bool contains(std::uint64_t name) const;

  /// The bytes that adding this many names would be likely to allocate.
  [[nodiscard]] std::uint64_t growth_for(std::uint64_t names) const;

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(std::uint64_t* slots) const;
  };

  static constexpr std::size_t bucket_slots = 8;  // One cache line.

  /// A name's home bucket is given by its top bits, so growing moves names in order. 0 is a free
  /// slot.
  struct alignas(64) Shard {
    void allocate(int bits);
    void grow();
    [[nodiscard]] std::size_t home(std::uint64_t name) const {
      return (name >> shift) / bucket_slots * bucket_slots;
    }
    [[nodiscard]] std::uint64_t* find(std::uint64_t name) const;

    std::unique_ptr<std::uint64_t[], Unmap> slots;
    std::size_t mask = 0;
    std::size_t room = 0;  // Names that it can still take before it grows.
    int shift = 0;
  };

  std::size_t lanes_;
  int shard_bits_;
  std::uint64_t shard_mask_;
  std::vector<Shard> shards_;
};

}  // namespace simcheck::detail::explore
