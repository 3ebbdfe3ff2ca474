#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <simcheck/core/systems/disk/hazards.hpp>

namespace simcheck::detail::disk {

using InodeNumber = std::uint32_t;

/// All before the last slash. The root is the empty path.
std::string_view parent_of(std::string_view path);

/// The names on a disk: as readers see them, as the disk holds them, and the changes between. An
/// inode has at most one name, and a directory is never renamed, so whole paths serve as names.
class Directories {
 public:
  struct Entry {
    std::string path;
    InodeNumber inode = 0;
    bool directory = false;
    SIMCHECK_FIELDS(path, inode, directory)
  };

  /// Sorted by path.
  [[nodiscard]] const std::vector<Entry>& visible() const { return visible_; }
  [[nodiscard]] const Entry* find(std::string_view path) const;
  [[nodiscard]] bool is_directory(std::string_view path) const;

  /// Creates, renames or, with an empty path, removes. It replaces what had that path.
  void change(Entry entry, std::string_view old_path);

  [[nodiscard]] bool has_unsynced() const { return !unsynced_.empty(); }
  void sync(std::string_view directory);
  void sync_all();
  void lose_power(const Hazards& hazards);

  /// Calls `visit` with each inode that has a name, or may have one after a power loss.
  template <class Visit>
  void for_each_inode(const Visit& visit) const {
    for (const Entry& entry : visible_) visit(entry.inode);
    for (const Entry& entry : durable_) visit(entry.inode);
    for (const Change& change : unsynced_) visit(change.entry.inode);
  }

 private:
  struct Change {
    Entry entry;
    std::string old_path;  // Empty for a new inode.
    SIMCHECK_FIELDS(entry, old_path)

    [[nodiscard]] bool touches(std::string_view directory) const;
    [[nodiscard]] bool crosses_directories() const;
  };

  std::vector<Entry> visible_;
  std::vector<Entry> durable_;
  std::vector<Change> unsynced_;

 public:
  SIMCHECK_FIELDS(visible_, durable_, unsynced_)
};

}  // namespace simcheck::detail::disk
