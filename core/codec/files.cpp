#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include <simcheck/core/codec/descriptor.hpp>
#include <simcheck/core/codec/files.hpp>
#include <simcheck/core/kernel/base/errors.hpp>

namespace simcheck::detail::codec {
namespace {

constexpr mode_t new_file_mode = 0666;  // Less the umask.

[[noreturn]] void refuse_file(const std::string& path, std::string_view doing) {
  const int error = errno;
  throw InputError(
      error == EEXIST ? "already exists, and simcheck replaces no file"
                      : fmt::format("cannot {}: {}", doing, std::generic_category().message(error)))
      .in_file(path);
}

std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, slash + 1);
}

void write_and_sync(const Descriptor& file, std::string_view text, const std::string& path) {
  while (!text.empty()) {
    const ssize_t written = ::write(file.get(), text.data(), text.size());
    if (written < 0 && errno != EINTR) refuse_file(path, "write");
    if (written > 0) text.remove_prefix(static_cast<std::size_t>(written));
  }
  if (::fsync(file.get()) != 0) refuse_file(path, "write");
}

/// Writes a hidden file beside `path`, and has `publish` give it its real name.
void write_through_draft(const std::string& path, std::string_view text,
                         int (*publish)(const char*, const char*)) {
  struct Draft {
    std::string path;
    ~Draft() { ::unlink(path.c_str()); }
  };
  const Draft draft{fmt::format("{}/.simcheck-draft-{}", folder_of(path), ::gettid())};
  ::unlink(draft.path.c_str());  // A killed process with the same id may have left one.
  const Descriptor file(
      ::open(draft.path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, new_file_mode));
  if (!file.is_open()) refuse_file(path, "create");
  write_and_sync(file, text, path);
  if (publish(draft.path.c_str(), path.c_str()) != 0) refuse_file(path, "create");
}

}  // namespace

std::string read_file(const std::string& path, std::uint64_t max_bytes) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status = {};
  if (!file.is_open() || ::fstat(file.get(), &status) != 0) refuse_file(path, "open");
  const auto require_within_limit = [&](std::uint64_t bytes) {
    if (bytes <= max_bytes) return;
    throw InputError(fmt::format("larger than the limit of {} MiB", max_bytes >> 20)).in_file(path);
  };
  require_within_limit(static_cast<std::uint64_t>(status.st_size));

  std::string text;
  text.reserve(static_cast<std::size_t>(status.st_size));
  std::array<char, 65536> block;
  while (const ssize_t count = ::read(file.get(), block.data(), block.size())) {
    if (count < 0 && errno != EINTR) refuse_file(path, "read");
    if (count < 0) continue;
    require_within_limit(text.size() + static_cast<std::size_t>(count));  // A pipe has no size.
    text.append(block.data(), static_cast<std::size_t>(count));
  }
  return text;
}

void write_new_file(const std::string& path, std::string_view text) {
  // A file without a name vanishes if we are killed, and linking never replaces anything.
  const Descriptor file(
      ::open(folder_of(path).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, new_file_mode));
  if (file.is_open()) {
    write_and_sync(file, text, path);
    const std::string self = fmt::format("/proc/self/fd/{}", file.get());
    if (::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0) return;
    if (errno != ENOENT) refuse_file(path, "create");
  }
  // Some file systems, such as NFS, have no nameless files, and a container may have no /proc.
  write_through_draft(path, text, ::link);
}

void replace_file(const std::string& path, std::string_view text) {
  write_through_draft(path, text, ::rename);
}

}  // namespace simcheck::detail::codec
