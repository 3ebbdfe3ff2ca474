#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <simcheck/core/systems/disk/hazards.hpp>

namespace simcheck::detail::disk {

inline constexpr std::uint64_t max_file_size = std::uint64_t{1} << 30;

/// The bytes of one file: as readers see them, as the disk holds them, and the changes between.
class FileContents {
 public:
  [[nodiscard]] std::string_view visible() const { return visible_; }

  void write(std::uint64_t offset, std::string_view bytes);
  void truncate(std::uint64_t size);
  /// Replaces everything, durably.
  void assign(std::string_view bytes);
  void sync();
  /// Readers still see the unsynced changes, but no later sync will save them.
  void forget_unsynced();
  [[nodiscard]] bool has_unsynced() const { return !unsynced_.empty(); }

  void lose_power(const Hazards& hazards, std::string_view name);
  void rot(Step& step);

  void loaded() const;

 private:
  /// A write or, with no length, a truncation to `offset`.
  struct Change {
    std::uint64_t offset = 0;
    std::uint64_t length = 0;
    SIMCHECK_FIELDS(offset, length)
  };

  /// Applies the oldest `count` unsynced changes, and returns the bytes of the rest.
  std::string_view persist(std::size_t count);

  std::string visible_;
  std::string durable_;
  std::vector<Change> unsynced_;
  std::string unsynced_bytes_;  // Those of each write in turn.

 public:
  SIMCHECK_FIELDS(visible_, durable_, unsynced_, unsynced_bytes_)
};

/// The places strictly inside a write at which it can break off.
class TearPoints {
 public:
  TearPoints(const DiskSettings& settings, std::uint64_t offset, std::uint64_t length)
      : unit_(settings.atomic_sectors ? settings.sector_size : 1),
        first_(unit_ - (offset % unit_)),
        count_(length > first_ ? ((length - first_ - 1) / unit_) + 1 : 0) {}

  [[nodiscard]] std::size_t size() const { return count_; }
  /// Counts from the start of the write.
  std::uint64_t operator[](std::size_t index) const { return first_ + (index * unit_); }

 private:
  std::uint64_t unit_;
  std::uint64_t first_;
  std::size_t count_;
};

}  // namespace simcheck::detail::disk
