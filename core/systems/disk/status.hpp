#pragma once

#include <cstdint>

namespace simcheck {

enum class DiskStatus : std::uint8_t {
  ok,
  not_found,
  invalid,   // The wrong kind of file, a directory that is not empty, or a stale handle.
  io_error,  // EIO.
  full,      // ENOSPC.
  crashed,   // The process is dead, and nothing that it does has any effect.
};

template <class T>
struct DiskResult {
  DiskStatus status = DiskStatus::ok;
  T value = {};

  explicit operator bool() const { return status == DiskStatus::ok; }
};

}  // namespace simcheck
