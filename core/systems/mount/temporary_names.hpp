#pragma once

namespace simcheck::detail::mount {

/// While this lives, `mkstemp` and its kin take the first free name in a fixed order. The C library
/// takes one from the clock, and a run that wrote to another file each time would not repeat.
class FixedTemporaryNames {
 public:
  FixedTemporaryNames();
  FixedTemporaryNames(const FixedTemporaryNames&) = delete;
  FixedTemporaryNames& operator=(const FixedTemporaryNames&) = delete;
  ~FixedTemporaryNames();
};

}  // namespace simcheck::detail::mount
