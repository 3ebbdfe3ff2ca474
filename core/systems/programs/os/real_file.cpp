#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <system_error>

#include <simcheck/core/systems/programs/os/node_clock.hpp>
#include <simcheck/core/systems/programs/os/real_file.hpp>

namespace simcheck::detail::os {
namespace {

/// Each as a `linux_dirent64`, padded as the kernel pads it.
std::vector<std::string> read_entries(int descriptor) {
  constexpr std::size_t start_of_name = offsetof(dirent64, d_name);
  std::vector<std::string> entries;
  std::string buffer(1 << 16, '\0');
  for (ssize_t size = 0; (size = ::getdents64(descriptor, buffer.data(), buffer.size())) > 0;) {
    for (std::size_t at = 0; at < static_cast<std::size_t>(size);) {
      std::uint16_t length = 0;
      std::memcpy(&length, &buffer[at + offsetof(dirent64, d_reclen)], sizeof length);
      std::string& entry = entries.emplace_back(
          buffer.substr(at, start_of_name + std::strlen(&buffer[at + start_of_name])));
      entry.resize(length);
      at += length;
    }
  }
  std::ranges::sort(entries, {}, [](const std::string& entry) {
    return std::string_view(&entry[start_of_name]);
  });
  for (std::int64_t next = 1; std::string & entry : entries) {
    std::memcpy(&entry[offsetof(dirent64, d_off)], &next, sizeof next);
    ++next;
  }
  return entries;
}

}  // namespace

void make_repeatable(struct stat& status) {
  if (S_ISDIR(status.st_mode)) {
    status.st_mtim = {NodeClock::first_day / net::second, 0};
    status.st_size = status.st_blksize = 4096;
    status.st_blocks = 8;
    status.st_nlink = 1;
  }
  status.st_atim = status.st_ctim = status.st_mtim;
}

RealFile::RealFile(codec::Descriptor descriptor, std::string path)
    : OpenFile(O_RDONLY), descriptor_(std::move(descriptor)), path_(std::move(path)) {
  ::fstat(descriptor_.get(), &status_);
  make_repeatable(status_);
}

std::shared_ptr<RealFile> RealFile::invent(const std::string& contents, std::string path) {
  codec::Descriptor memory(::memfd_create("simcheck", MFD_CLOEXEC));
  if (::write(memory.get(), contents.data(), contents.size()) != std::ssize(contents)) {
    throw std::system_error(errno, std::generic_category(), "cannot make up " + path);
  }
  auto file = std::make_shared<RealFile>(std::move(memory), std::move(path));
  file->status_ = {.st_ino = base::hash_bytes(file->path_) >> 32,
                   .st_nlink = 1,
                   .st_mode = S_IFREG | 0444,
                   .st_size = std::ssize(contents),
                   .st_blksize = 4096};
  return file;
}

Result RealFile::read_at(const sys::Buffers& buffers, std::int64_t offset) const {
  if (is_directory()) return Result::error(EISDIR);
  if (offset < 0) return Result::error(EINVAL);
  const auto left = static_cast<std::uint64_t>(std::max<std::int64_t>(status_.st_size - offset, 0));
  std::string bytes(std::min(buffers.size(), left), '\0');
  const ssize_t count = ::pread(descriptor(), bytes.data(), bytes.size(), offset);
  if (count < 0) return Result::error(errno);
  bytes.resize(static_cast<std::size_t>(count));
  return buffers.scatter(bytes) ? Result::of(count) : Result::error(EFAULT);
}

Result RealFile::read(Context& /*context*/, const sys::Buffers& buffers) {
  Result result = read_at(buffers, offset_);
  if (result.succeeded()) offset_ += result.value;
  return result;
}

Result RealFile::seek(std::int64_t offset, int whence) {
  if (whence != SEEK_SET && whence != SEEK_CUR && whence != SEEK_END) return Result::error(EINVAL);
  const std::int64_t base =
      whence == SEEK_SET ? 0 : (whence == SEEK_CUR ? offset_ : status_.st_size);
  std::int64_t position = 0;
  if (__builtin_add_overflow(base, offset, &position) || position < 0) return Result::error(EINVAL);
  return Result::of(offset_ = position);
}

Result RealFile::list(const sys::Buffers& buffers) {
  if (!is_directory()) return Result::error(ENOTDIR);
  if (!entries_) entries_ = read_entries(descriptor());
  std::string bytes;
  for (; offset_ < std::ssize(*entries_); ++offset_) {
    const std::string& entry = (*entries_)[offset_];
    if (bytes.size() + entry.size() > buffers.size()) break;
    bytes += entry;
  }
  if (bytes.empty() && offset_ < std::ssize(*entries_)) return Result::error(EINVAL);
  return buffers.scatter(bytes) ? Result::of(std::ssize(bytes)) : Result::error(EFAULT);
}

}  // namespace simcheck::detail::os
