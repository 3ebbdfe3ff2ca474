#pragma once

#include <sys/stat.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/core/codec/descriptor.hpp>
#include <simcheck/core/systems/programs/os/paths.hpp>

namespace simcheck::detail::os {

/// A file or directory of the real machine, or one that we have made up. We hold the real
/// descriptor, which is open only for reading, and the program never has one.
class RealFile final : public sys::OpenFile {
 public:
  RealFile(codec::Descriptor descriptor, std::string path);
  /// A file with these contents.
  static std::shared_ptr<RealFile> invent(const std::string& contents, std::string path);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] int descriptor() const { return descriptor_.get(); }
  [[nodiscard]] bool is_directory() const { return S_ISDIR(status_.st_mode); }

  Result read(Context& context, const sys::Buffers& buffers) override;
  void describe(Context& /*context*/, struct stat& status) const override { status = status_; }

  [[nodiscard]] Result read_at(const sys::Buffers& buffers, std::int64_t offset) const;
  Result seek(std::int64_t offset, int whence);
  /// As `getdents64` does, and in the order of the names, which real file systems do not keep.
  Result list(const sys::Buffers& buffers);

 private:
  codec::Descriptor descriptor_;
  std::string path_;
  struct stat status_ = {};
  std::int64_t offset_ = 0;  // In a directory, it counts entries.
  std::optional<std::vector<std::string>> entries_;
};

/// Removes what changes without any change to a file's contents.
void make_repeatable(struct stat& status);

}  // namespace simcheck::detail::os
