#pragma once

// The simulated disk as Linux shows it. `resolve` turns a call's path into a `Place`, and `open`
// makes a `DiskFile` of that. What outlives a crash is on the disk; the `FileSystem` holds the
// rest.

#include <string>
#include <utility>

#include <simcheck/core/systems/linux/files/locks.hpp>
#include <simcheck/core/systems/linux/files/mappings.hpp>

namespace simcheck::detail::sys {

class FileSystem {
 public:
  explicit FileSystem(std::string path) : mount_point(std::move(path)) {
    while (mount_point.ends_with('/')) mount_point.pop_back();
  }

  std::string mount_point;  // With no slash at its end, so the root is empty.
  Locks locks;
  Mappings mappings;
};

}  // namespace simcheck::detail::sys
