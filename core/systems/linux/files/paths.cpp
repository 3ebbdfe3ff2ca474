#include <fcntl.h>
#include <sys/syscall.h>

#include <array>
#include <cerrno>
#include <climits>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/linux/files/disk_file.hpp>
#include <simcheck/core/systems/linux/files/file_system.hpp>
#include <simcheck/core/systems/linux/files/paths.hpp>
#include <simcheck/core/systems/linux/groups.hpp>

namespace simcheck::detail::sys {
namespace {

constexpr std::int64_t fchmodat2_number = 452;  // Newer than Debian 12's headers.

Place fails_with(int error) { return {Result::error(error)}; }

/// The absolute path of the directory that a relative path starts from, with no slash at its end.
Place starting_directory(Context& context, const PathOperand& operand) {
  if (!operand.directory || context.argument<int>(*operand.directory) == AT_FDCWD) {
    const std::string& directory = context.process.directory;
    if (directory.empty()) return {Result::native()};
    return {{}, directory == "/" ? "" : directory};
  }
  const auto [file, otherwise] = descriptor_operand(context, *operand.directory);
  if (otherwise.kind == Result::Kind::native) {
    const auto path = context.host.native_directory(context.argument<int>(*operand.directory));
    return path ? Place{{}, *path == "/" ? "" : *path} : Place{otherwise};
  }
  if (file == nullptr) return {otherwise};
  const auto* directory = dynamic_cast<const DiskFile*>(file);
  if (directory == nullptr || !directory->is_directory()) return fails_with(ENOTDIR);
  const std::optional<std::string> path = device_of(context).names().path_of(directory->inode());
  if (!path) return fails_with(ENOENT);
  return {{}, context.host.files().mount_point + (path->empty() ? "" : "/") + *path};
}

/// Walks a path name by name. The disk has no symbolic links, so `..` just drops a name.
class Walk {
 public:
  Walk(Context& context, std::string start)
      : names_(device_of(context).names()),
        mount_point_(context.host.files().mount_point),
        current_(std::move(start)) {}

  Place follow(std::string_view path) {
    Place place{.ending = Place::Ending::root, .ends_in_slash = path.ends_with('/')};
    bool was_inside = false;
    while (!path.empty()) {
      const std::string_view name = path.substr(0, path.find('/'));
      path.remove_prefix(std::min(path.size(), name.size() + 1));
      if (name.empty()) continue;
      if (is_inside()) {
        was_inside = true;
        if (!names_.is_directory(on_disk())) {
          return fails_with(names_.find(on_disk()) != nullptr ? ENOTDIR : ENOENT);
        }
        if (name.size() > NAME_MAX) {
          return {.failure = Result::error(ENAMETOOLONG), .fails_at_last_name = path.empty()};
        }
      }
      place.ending = step_to(name);
    }
    if (is_inside()) return look_up(std::move(place));
    if (was_inside) return {Result::not_modelled("a path that leaves the mount by way of ..")};
    return {Result::native(), current_};
  }

 private:
  Place::Ending step_to(std::string_view name) {
    if (name == ".") return Place::Ending::dot;
    if (name == "..") {
      current_.resize(disk::parent_of(current_).size());
      return Place::Ending::dot_dot;
    }
    current_.append("/").append(name);
    return current_ == mount_point_ ? Place::Ending::root : Place::Ending::name;
  }

  [[nodiscard]] Place look_up(Place place) const {
    place.path = on_disk();
    if (place.path.empty()) {
      place.inode = disk::root_inode;
      place.directory = true;
    } else if (const disk::Entry* entry = names_.find(place.path)) {
      place.inode = entry->inode;
      place.directory = entry->directory;
    }
    return place;
  }

  [[nodiscard]] bool is_inside() const { return is_within(current_, mount_point_); }
  [[nodiscard]] std::string_view on_disk() const {
    return std::string_view(current_).substr(std::min(current_.size(), mount_point_.size() + 1));
  }

  const disk::Directories& names_;
  const std::string& mount_point_;
  std::string current_;  // Absolute, with no slash at its end.
};

}  // namespace

std::span<const PathOperand> path_operands(std::int64_t number) {
  static constexpr std::array<PathOperand, 2> plain = {{{0}, {1}}};
  static constexpr std::array<PathOperand, 2> at = {{{1, 0}, {3, 2}}};
  static constexpr PathOperand third_at_second = {2, 1};
  // clang-format off
  switch (number) {
    case SYS_open: case SYS_creat: case SYS_stat: case SYS_lstat: case SYS_statfs: case SYS_access:
    case SYS_truncate: case SYS_chdir: case SYS_mkdir: case SYS_rmdir: case SYS_unlink:
    case SYS_readlink: case SYS_chmod: case SYS_chown: case SYS_lchown: case SYS_utime:
    case SYS_utimes: case SYS_mknod: case SYS_chroot: case SYS_setxattr: case SYS_lsetxattr:
    case SYS_getxattr: case SYS_lgetxattr: case SYS_listxattr: case SYS_llistxattr:
    case SYS_removexattr: case SYS_lremovexattr:
      return std::span(plain).first(1);
    case SYS_symlink: case SYS_inotify_add_watch:
      return std::span(plain).last(1);
    case SYS_rename: case SYS_link:
      return plain;
    case SYS_openat: case SYS_openat2: case SYS_newfstatat: case SYS_statx: case SYS_faccessat:
    case SYS_faccessat2: case SYS_mkdirat: case SYS_unlinkat: case SYS_readlinkat:
    case SYS_fchmodat: case fchmodat2_number: case SYS_fchownat: case SYS_utimensat:
    case SYS_futimesat: case SYS_mknodat: case SYS_name_to_handle_at:
      return std::span(at).first(1);
    case SYS_symlinkat:
      return {&third_at_second, 1};
    case SYS_renameat: case SYS_renameat2: case SYS_linkat:
      return at;
    default:
      return {};
  }
  // clang-format on
}

bool is_within(std::string_view path, std::string_view directory) {
  return path.starts_with(directory) &&
         (path.size() == directory.size() || path[directory.size()] == '/');
}

Place resolve(Context& context, std::size_t which) {
  const std::span<const PathOperand> operands = path_operands(context.call.number);
  SIMCHECK_ASSERT(which < operands.size());
  const PathOperand& operand = operands[which];
  const auto path = context.memory.read_text(context.argument(operand.path), PATH_MAX);
  if (!path) return fails_with(EFAULT);
  if (path->size() == PATH_MAX) return fails_with(ENAMETOOLONG);
  if (path->empty()) return fails_with(ENOENT);
  Place start = path->starts_with('/') ? Place() : starting_directory(context, operand);
  return start.failure ? start : Walk(context, std::move(start.path)).follow(*path);
}

Place resolve_existing(Context& context, std::size_t which) {
  Place place = resolve(context, which);
  if (place.failure) return place;
  if (!place.inode) return fails_with(ENOENT);
  return place.ends_in_slash && !place.directory ? fails_with(ENOTDIR) : place;
}

bool has_empty_path(Context& context) {
  const Address path = context.argument(path_operands(context.call.number).front().path);
  return path == 0 || context.memory.load<char>(path) == '\0';
}

}  // namespace simcheck::detail::sys
