#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <simcheck/core/systems/disk/hazards.hpp>

namespace simcheck::detail::disk {

using InodeNumber = std::uint32_t;

/// The root has a number, so that it can be opened, but no inode and no entry.
inline constexpr InodeNumber root_inode = std::numeric_limits<InodeNumber>::max() - 1;

/// A path as the disk takes it, with no slash at either end. The root is the empty path.
std::string_view canonical_path(std::string_view path);
/// All before the last slash.
std::string_view parent_of(std::string_view path);
/// All after the last slash.
std::string_view name_of(std::string_view path);
/// Whether it ends in a name that a file can have.
bool is_well_formed(std::string_view path);

/// One name of a file or directory.
///
/// It is filed under its directory's key, which is the path at which that directory was made. The
/// key never changes, so renaming a directory changes one entry, as it does on a real disk.
struct Entry {
  std::string path;  // The directory's key, a slash and the name.
  InodeNumber inode = 0;
  bool directory = false;
  std::uint32_t link = 0;  // Tells the hard links of one inode apart.
  std::string own_key;     // Of a directory whose key is not its `path`.
  SIMCHECK_FIELDS(path, inode, directory, link, own_key)

  [[nodiscard]] const std::string& key() const { return own_key.empty() ? path : own_key; }
};

/// The names on a disk: as readers see them, as the disk holds them, and the changes between.
/// Parameters are paths as readers see them. A pointer to an entry lasts until the next change.
class Directories {
 public:
  [[nodiscard]] const std::vector<Entry>& visible() const { return visible_; }
  [[nodiscard]] const Entry* find(std::string_view path) const;
  [[nodiscard]] bool is_directory(std::string_view path) const;
  /// Sorted by name.
  [[nodiscard]] std::vector<const Entry*> list(std::string_view directory) const;
  /// The first of its paths, if it has any.
  [[nodiscard]] std::optional<std::string> path_of(InodeNumber inode) const;
  [[nodiscard]] std::string path_of(const Entry& entry) const;

  // The parent of a new path must be a directory. What had that path loses it.
  void create(std::string_view path, InodeNumber inode, bool directory, const Step& step);
  void link(std::string_view path, InodeNumber inode, const Step& step);
  void rename(std::string_view from, std::string_view to, const Step& step);
  void remove(std::string_view path, const Step& step);

  [[nodiscard]] std::uint32_t unsynced() const {
    return static_cast<std::uint32_t>(unsynced_.size());
  }
  /// Makes the oldest `count` changes durable.
  void sync_oldest(std::uint32_t count);
  /// Makes durable those of them that touch a directory, and returns their positions in order.
  std::vector<std::uint32_t> sync(std::string_view directory, std::uint32_t count);
  void lose_power(const PowerLoss& loss);

  /// Calls `visit` with each entry that is visible, or may be after a power loss.
  template <class Visit>
  void for_each_entry(const Visit& visit) const {
    for (const Entry& entry : visible_) visit(entry);
    for (const Entry& entry : durable_) visit(entry);
    for (const Change& change : unsynced_) visit(change.entry);
  }

 private:
  struct Change {
    Entry entry;           // Its path is empty for a removal.
    std::string old_path;  // Empty for a new name.
    std::uint32_t step = 0;
    SIMCHECK_FIELDS(entry, old_path, bookkeeping(step))

    [[nodiscard]] bool touches(std::string_view key) const;
    [[nodiscard]] bool crosses_directories() const;
    [[nodiscard]] std::string describe() const;
    void apply_to(std::vector<Entry>& entries) const;
  };

  [[nodiscard]] const Entry* find_filed(std::string_view filed_path) const;
  /// Empty if its parent is no directory.
  [[nodiscard]] std::string filed_path_of(std::string_view path) const;
  [[nodiscard]] std::string_view key_of(std::string_view directory) const;

  [[nodiscard]] std::string unused_key(std::string key) const;
  void change(Entry entry, std::string old_path, const Step& step);
  void drop_unreachable();

  std::vector<Entry> visible_;  // Sorted by path, as `durable_` is.
  std::vector<Entry> durable_;
  std::vector<Change> unsynced_;

 public:
  SIMCHECK_FIELDS(visible_, durable_, unsynced_)
};

}  // namespace simcheck::detail::disk
