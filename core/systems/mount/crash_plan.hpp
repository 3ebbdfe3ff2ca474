#pragma once

#include <cstdint>

#include <simcheck/core/systems/disk/settings.hpp>

namespace simcheck {

/// What a crash test's disk may do when the power fails. A search generates the first three for
/// each run, and shrinks them to the kindest that still fails. Their defaults are the harshest.
struct DiskRules {
  DiskProfile profile = DiskProfile::posix;
  bool tears_within_sectors = true;
  bool garbage = true;
  bool tears_ruin_sectors = false;  // POSIX does not allow it, since it harms what was synced.
  std::uint32_t sector_size = 512;
  std::uint64_t capacity = 0;
  SIMCHECK_FIELDS(profile, tears_within_sectors, garbage, fixed(tears_ruin_sectors),
                  fixed(sector_size), fixed(capacity))

  /// The kindest rules, which are those of Linux's usual file system.
  static constexpr DiskRules ext4() { return {DiskProfile::ext4, false, false}; }
};

/// How many faults of each kind may strike in one run of a crash test.
struct FileFaults {
  std::uint32_t crashes = 3;  // The process is killed just before a change to the disk.
  std::uint32_t power_losses = 3;
  std::uint32_t damage = 4;  // Torn or reordered writes, when the power fails.
  std::uint32_t short_writes = 0;
  std::uint32_t interrupts = 0;  // EINTR.
  std::uint32_t errors = 0;      // EIO.
  std::uint32_t full = 0;        // ENOSPC.
  SIMCHECK_FIELDS(shrinkable(crashes), shrinkable(power_losses), shrinkable(damage),
                  shrinkable(short_writes), shrinkable(interrupts), shrinkable(errors),
                  shrinkable(full))
};

/// The plan of a crash test that declares none. One that does must have these two members as well.
struct CrashPlan {
  DiskRules disk;
  FileFaults faults;
  SIMCHECK_FIELDS(disk, faults)
};

}  // namespace simcheck
