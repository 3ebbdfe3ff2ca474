#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include <simcheck/core/systems/disk/device.hpp>
#include <simcheck/core/systems/linux/linux.hpp>

namespace simcheck::detail::sys {

/// The files that are mapped into memory.
///
/// Each has a copy in a real memory file (a memfd), which is what the front end maps. Writes to the
/// simulated file are repeated there. Stores through a mapping are found by comparing the two, and
/// become ordinary unsynced writes before anything could tell the difference.
class Mappings {
 public:
  Mappings() = default;
  Mappings(const Mappings&) = delete;
  Mappings& operator=(const Mappings&) = delete;
  ~Mappings();

  /// A call of mmap.
  Result map(Context& context);
  /// As `Host::note_mapping`.
  void note(Context& context, Address address);
  void unmap(Context& context, Address begin, Address end);
  /// A call of msync.
  Result sync(Context& context);
  /// Where each mapping begins and ends.
  [[nodiscard]] std::vector<std::pair<Address, Address>> ranges() const;

  void write_back(disk::Device& device, disk::InodeNumber file) const;
  void write_back_all(disk::Device& device) const;
  void written(disk::InodeNumber file, std::uint64_t offset, std::string_view bytes) const;
  void resized(disk::InodeNumber file, std::uint64_t size) const;

 private:
  struct Copy {
    int descriptor = -1;
    bool may_change = false;  // Whether a shared mapping of it is writable, or can be made so.
  };

  struct Region {
    int process = 0;
    Address begin = 0;
    Address end = 0;
    disk::InodeNumber file = 0;
    std::uint64_t offset = 0;
    bool shared = false;
  };

  Copy& copy_of(disk::Device& device, disk::InodeNumber file);
  void forget(int process, Address begin, Address end);

  std::map<disk::InodeNumber, Copy> copies_;  // Each holds its inode open.
  std::vector<Region> regions_;
};

}  // namespace simcheck::detail::sys
