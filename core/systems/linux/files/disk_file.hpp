#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <simcheck/core/systems/disk/disk.hpp>
#include <simcheck/core/systems/linux/linux.hpp>

namespace simcheck::detail::sys {

inline disk::Device& device_of(const Context& context) { return disk::device_of(context.disk); }

/// 0, or the errno that Linux gives for it.
Result result_of(DiskStatus status);

/// Fills in a zeroed `stat`.
void describe_inode(Context& context, disk::InodeNumber inode, bool directory, struct stat& status);

/// Sets a file's size, and keeps its mappings in step.
Result resize_file(Context& context, disk::InodeNumber file, std::int64_t size);

/// An open file or directory of the simulated disk.
class DiskFile final : public OpenFile {
 public:
  /// The caller has opened the inode on the device.
  DiskFile(int flags, disk::InodeNumber inode, bool directory)
      : OpenFile(flags), inode_(inode), directory_(directory) {}

  [[nodiscard]] disk::InodeNumber inode() const { return inode_; }
  [[nodiscard]] bool is_directory() const { return directory_; }
  [[nodiscard]] std::int64_t offset() const { return offset_; }
  [[nodiscard]] std::int64_t size(Context& context) const;

  Result read(Context& context, const Buffers& buffers) override;
  Result write(Context& context, const Buffers& buffers) override;
  /// With no `position`, these use the file's offset and move it. `flags` are as those of `open`.
  Result read_at(Context& context, const Buffers& buffers, std::optional<std::int64_t> position);
  Result write_at(Context& context, const Buffers& buffers, std::optional<std::int64_t> position,
                  int flags);
  Result seek(Context& context, std::int64_t distance, int whence);
  Result sync(Context& context, bool data_only) const;
  Result zero(Context& context, std::int64_t begin, std::int64_t end) const;
  /// Fills a buffer with `linux_dirent64`.
  Result list(Context& context, Address buffer, std::uint64_t capacity);

  void describe(Context& context, struct stat& status) const override;
  Result control(Context& context, std::uint64_t request, Address argument) override;
  int release(Context& context) override;

 private:
  struct Listed {
    std::string name;
    disk::InodeNumber inode = 0;
    bool directory = false;
  };

  int closed(Context& context) override;
  [[nodiscard]] bool suits_direct_io(Context& context, const Buffers& buffers,
                                     std::int64_t position) const;
  bool is_interrupted(Context& context, std::string_view what) const;
  void maybe_shorten(Context& context, std::string& bytes) const;
  Result put(Context& context, std::int64_t position, std::string_view bytes) const;
  void take_listing(Context& context, const std::string& path);

  disk::InodeNumber inode_;
  bool directory_;
  std::int64_t offset_ = 0;      // For a directory, an index into `listing_`.
  std::vector<Listed> listing_;  // As it was when reading began.
};

/// The DiskFile that a call's descriptor refers to.
struct FileOperand {
  DiskFile* file = nullptr;
  Result otherwise = {};
};

/// A descriptor of another kind gives `error_for_others`.
FileOperand file_operand(Context& context, std::size_t index, int error_for_others);

}  // namespace simcheck::detail::sys
