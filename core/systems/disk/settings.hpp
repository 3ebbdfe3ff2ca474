#pragma once

#include <cstdint>
#include <string>

#include <simcheck/core/kernel/fields/fields.hpp>

namespace simcheck {

/// When a file's name becomes durable.
enum class DiskProfile : std::uint8_t {
  ext4,     // With any sync at all. Changes to names reach the disk in order.
  ordered,  // With a sync of a directory. Changes to names reach the disk in order.
  posix,    // With a sync of its own directory. Changes to names reach the disk in any order.
};

/// What a disk promises. A verdict depends on it, so it belongs in the plan.
struct DiskSettings {
  DiskProfile profile = DiskProfile::ext4;
  std::uint32_t sector_size = 512;
  bool atomic_sectors = true;       // Otherwise a write can tear at any byte.
  bool powersafe_overwrite = true;  // Otherwise a tear ruins the whole sector that it falls in.
  bool garbage = false;             // What a file holds where it grew and no data came; else zeros.
  std::uint64_t capacity = 0;       // In bytes of all files together; 0 is no limit.
  SIMCHECK_FIELDS(fixed(profile), fixed(sector_size), fixed(atomic_sectors),
                  fixed(powersafe_overwrite), fixed(garbage), fixed(capacity))

  /// Why these settings are impossible; empty if they are not.
  [[nodiscard]] std::string validate() const {
    return sector_size == 0 ? "a disk's sector_size must be at least 1" : "";
  }
};

/// How many more faults of each kind may strike. Several disks may spend one budget.
struct DiskBudget {
  std::uint32_t crashes = 0;  // Between two I/O operations.
  std::uint32_t damage = 0;   // Torn or reordered writes, when the power goes.
  std::uint32_t errors = 0;
  std::uint32_t full = 0;
  std::uint32_t lying_syncs = 0;
  std::uint32_t bit_rot = 0;
  SIMCHECK_FIELDS(shrinkable(crashes), shrinkable(damage), shrinkable(errors), shrinkable(full),
                  shrinkable(lying_syncs), shrinkable(bit_rot))
};

}  // namespace simcheck
