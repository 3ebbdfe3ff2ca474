#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <simcheck/core/systems/disk/bytes.hpp>
#include <simcheck/core/systems/disk/hazards.hpp>

namespace simcheck::detail::disk {

/// A write or, with no length, a truncation to `offset`.
struct Write {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  std::uint32_t step = 0;
  SIMCHECK_FIELDS(offset, length, bookkeeping(step))

  [[nodiscard]] bool truncates() const { return length == 0; }
  [[nodiscard]] std::uint64_t end() const { return offset + length; }
  /// As traces spell it.
  [[nodiscard]] std::string describe(std::string_view file) const;
};

/// The bytes of one file: as readers see them, as the disk holds them, and the writes between.
class FileContents {
 public:
  [[nodiscard]] const Bytes& visible() const { return visible_; }
  [[nodiscard]] std::uint64_t size() const { return visible_.size(); }
  [[nodiscard]] std::uint32_t unsynced() const {
    return static_cast<std::uint32_t>(unsynced_.size());
  }

  void write(std::uint64_t offset, std::string_view bytes, std::uint32_t step);
  void truncate(std::uint64_t size, std::uint32_t step);
  /// Replaces everything, durably.
  void assign(std::string_view bytes);

  /// Makes the oldest `count` unsynced writes durable.
  void sync(std::uint32_t count);
  /// Makes durable the writes to a range, and the older ones that must arrive before them.
  /// Returns their positions in order.
  std::vector<std::uint32_t> sync_range(std::uint64_t begin, std::uint64_t end);
  /// Readers still see the oldest `count` unsynced writes, but no later sync will save them.
  void drop(std::uint32_t count);

  /// `name` is for the trace.
  void lose_power(const PowerLoss& loss, std::string_view name);
  void flip_a_bit(Step& step);

  void loaded() const;

 private:
  Bytes visible_;
  Bytes durable_;
  std::vector<Write> unsynced_;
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
