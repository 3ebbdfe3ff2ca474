#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include <simcheck/core/systems/disk/directories.hpp>
#include <simcheck/core/systems/linux/linux.hpp>

namespace simcheck::detail::sys {

class DiskFile;

/// A host's advisory locks. Those of `flock` and those of `fcntl` never conflict with each other.
class Locks {
 public:
  /// A process owns a POSIX lock. An open file owns an OFD lock, or one of `flock`.
  struct Owner {
    int process = -1;
    const OpenFile* file = nullptr;
    bool by_flock = false;

    bool operator==(const Owner&) const = default;
  };

  static constexpr std::int64_t end_of_any_file = std::numeric_limits<std::int64_t>::max();

  struct Lock {
    disk::InodeNumber inode = 0;
    Owner owner;
    bool exclusive = false;
    std::int64_t first = 0;
    std::int64_t last = end_of_any_file;
  };

  /// Null if `wanted` can be taken.
  [[nodiscard]] const Lock* conflict_with(const Lock& wanted) const;
  /// Replaces what the owner held of that range, and joins like locks that touch.
  void take(Lock lock);
  void unlock(const Lock& range);
  void release(disk::InodeNumber inode, Owner owner) { unlock({inode, owner}); }

 private:
  std::vector<Lock> held_;
};

bool is_lock_command(int command);
/// A call of `fcntl` with such a command.
Result lock_range(Context& context, const DiskFile& file);
/// A call of `flock`.
Result lock_whole_file(Context& context);

}  // namespace simcheck::detail::sys
