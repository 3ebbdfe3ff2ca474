#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include <simcheck/core/systems/disk/disk.hpp>

namespace simcheck {

/// An operation that a node submits to its disk, and that completes in a later step. Each kind does
/// what the DiskIo operation of its name does.
struct DiskRequest {
  enum class Kind : std::uint8_t {
    read,
    write,
    append,
    truncate,
    store,
    rename,
    remove,
    sync,
    sync_directory,
  };

  static DiskRequest read(std::string path, std::uint64_t offset = 0,
                          std::uint64_t length = DiskIo::to_the_end) {
    return {Kind::read, std::move(path), offset, length};
  }
  static DiskRequest write(std::string path, std::uint64_t offset, std::string bytes) {
    return {Kind::write, std::move(path), offset, 0, std::move(bytes)};
  }
  static DiskRequest append(std::string path, std::string bytes) {
    return {Kind::append, std::move(path), 0, 0, std::move(bytes)};
  }
  static DiskRequest truncate(std::string path, std::uint64_t size) {
    return {Kind::truncate, std::move(path), 0, size};
  }
  static DiskRequest store(std::string path, std::string bytes) {
    return {Kind::store, std::move(path), 0, 0, std::move(bytes)};
  }
  static DiskRequest rename(std::string from, std::string to) {
    return {Kind::rename, std::move(from), 0, 0, {}, std::move(to)};
  }
  static DiskRequest remove(std::string path) { return {Kind::remove, std::move(path)}; }

  /// A sync covers only what had been written, or named, when it was submitted. A write that was
  /// then still in flight is not covered, even if it completes first.
  static DiskRequest sync(std::string path) { return {Kind::sync, std::move(path)}; }
  static DiskRequest sync_directory(std::string path = {}) {
    return {Kind::sync_directory, std::move(path)};
  }

  Kind kind = Kind::read;
  std::string path;
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  std::string bytes = {};
  std::string new_path = {};
  SIMCHECK_FIELDS(kind, path, offset, length, bytes, new_path)
};

/// How a request ended. The value is what a read gave, and is empty for the other kinds.
using DiskCompletion = DiskResult<std::string>;

}  // namespace simcheck
