#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstdio>
#include <memory>

#include <simcheck/core/systems/linux/files/disk_file.hpp>
#include <simcheck/core/systems/linux/files/file_system.hpp>
#include <simcheck/core/systems/linux/files/paths.hpp>
#include <simcheck/core/systems/linux/groups.hpp>

// Where a call is wrong in several ways, the order of the checks decides its errno. They are in
// Linux's order, and the tests compare them with the real kernel's.
namespace simcheck::detail::sys {
namespace {

/// The kernel sets it on every open file, although the C library defines O_LARGEFILE as 0.
constexpr int large_file_flag = 0100000;

DiskResult<disk::InodeNumber> create(Context& context, const Place& place, bool directory,
                                     std::uint32_t mode) {
  const DiskResult<disk::InodeNumber> created = device_of(context).create(place.path, directory);
  if (created) {
    disk::Inode& inode = device_of(context).inode(created.value);
    inode.mode = static_cast<std::uint16_t>(mode & ~context.process.umask & ALLPERMS);
    inode.modified = context.host.clock().realtime();
  }
  return created;
}

/// 0, or why a place cannot be opened with these flags.
int check_open(const Place& place, int flags) {
  const bool creates = (flags & O_CREAT) != 0;
  if (creates && place.ends_in_slash && place.ending == Place::Ending::name) return EISDIR;
  if (!place.inode) return creates ? 0 : ENOENT;
  if (creates && (flags & O_EXCL) != 0) return EEXIST;
  if (!place.directory) return place.ends_in_slash || (flags & O_DIRECTORY) != 0 ? ENOTDIR : 0;
  if ((flags & (O_ACCMODE | O_CREAT | O_TRUNC)) != 0) return EISDIR;
  return (flags & O_DIRECT) != 0 ? EINVAL : 0;
}

Result open_path(Context& context, int flags, std::uint32_t mode) {
  Place place = resolve(context);
  if (place.failure) return *place.failure;
  if ((flags & O_TMPFILE) == O_TMPFILE) return Result::not_modelled("open with O_TMPFILE");
  if ((flags & O_PATH) != 0) return Result::not_modelled("open with O_PATH");
  if ((flags & O_CREAT) != 0 && (flags & O_DIRECTORY) != 0) return Result::error(EINVAL);
  if (const int error = check_open(place, flags)) return Result::error(error);
  disk::Device& device = device_of(context);
  if (!place.inode) {
    const DiskResult<disk::InodeNumber> created = create(context, place, false, mode);
    if (!created) return result_of(created.status);
    place.inode = created.value;
  } else if ((flags & O_TRUNC) != 0 && device.inode(*place.inode).contents.size() > 0) {
    const Result emptied = resize_file(context, *place.inode, 0);
    if (!emptied.succeeded()) return emptied;
  }
  const int kept = (flags & ~(O_CREAT | O_EXCL | O_NOCTTY | O_TRUNC | O_CLOEXEC)) | large_file_flag;
  const int number = context.process.descriptors.add(
      std::make_shared<DiskFile>(kept, *place.inode, place.directory), (flags & O_CLOEXEC) != 0);
  if (number >= 0) device.open(*place.inode);
  return Result::of(number);
}

Result make_directory(Context& context, std::uint32_t mode) {
  const Place place = resolve(context);
  if (place.failure) return *place.failure;
  return place.inode ? Result::error(EEXIST) : result_of(create(context, place, true, mode).status);
}

bool has_entries(Context& context, const Place& place) {
  return !device_of(context).names().list(place.path).empty();
}

Result remove_directory(Context& context) {
  const Place place = resolve(context);
  if (place.failure) return *place.failure;
  if (place.ending == Place::Ending::dot) return Result::error(EINVAL);
  if (place.ending == Place::Ending::dot_dot) return Result::error(ENOTEMPTY);
  if (place.ending == Place::Ending::root) return Result::error(EBUSY);
  if (!place.inode) return Result::error(ENOENT);
  if (!place.directory) return Result::error(ENOTDIR);
  if (has_entries(context, place)) return Result::error(ENOTEMPTY);
  return result_of(device_of(context).remove(place.path));
}

Result remove_file(Context& context) {
  const Place place = resolve_existing(context);
  if (place.failure) return *place.failure;
  return place.directory ? Result::error(EISDIR) : result_of(device_of(context).remove(place.path));
}

/// Why a call cannot go on with these two places, if it cannot.
std::optional<Result> failure_of_either(const Place& from, const Place& to) {
  if (from.failure && !from.is_native()) return from.failure;
  if (to.failure && !to.is_native()) return to.failure;
  return from.is_native() != to.is_native() ? Result::error(EXDEV) : from.failure;
}

int check_rename(Context& context, const Place& from, const Place& to, bool replaces) {
  if (from.ending != Place::Ending::name) return EBUSY;
  if (to.ending != Place::Ending::name) return replaces ? EBUSY : EEXIST;
  if (!from.inode) return from.fails_at_last_name ? ENAMETOOLONG : ENOENT;
  if (to.fails_at_last_name) return ENAMETOOLONG;
  if (to.inode && !replaces) return EEXIST;
  if (!from.directory && (from.ends_in_slash || to.ends_in_slash)) return ENOTDIR;
  if (from.inode == to.inode) return 0;
  if (is_within(to.path, from.path)) return EINVAL;
  if (is_within(from.path, to.path)) return ENOTEMPTY;
  if (!to.inode) return 0;
  if (from.directory != to.directory) return from.directory ? ENOTDIR : EISDIR;
  return to.directory && has_entries(context, to) ? ENOTEMPTY : 0;
}

Result rename_path(Context& context) {
  Place from = resolve(context, 0);
  Place to = resolve(context, 1);
  if (from.fails_at_last_name) from.failure.reset();
  if (to.fails_at_last_name) to.failure.reset();
  if (const std::optional<Result> failure = failure_of_either(from, to)) return *failure;
  const int flags = context.call.number == SYS_renameat2 ? context.argument<int>(4) : 0;
  if ((flags & ~RENAME_NOREPLACE) != 0) {
    return Result::not_modelled("renameat2 with a flag other than RENAME_NOREPLACE");
  }
  if (const int error = check_rename(context, from, to, flags == 0)) return Result::error(error);
  if (from.inode == to.inode) return Result::of(0);
  return result_of(device_of(context).rename(from.path, to.path));
}

Result link_path(Context& context) {
  const Place to = resolve(context, 1);
  if (context.call.number == SYS_linkat && (context.argument<int>(4) & AT_EMPTY_PATH) != 0) {
    return to.is_native() ? Result::native() : Result::not_modelled("linkat with AT_EMPTY_PATH");
  }
  const Place from = resolve_existing(context, 0);
  if (const std::optional<Result> failure = failure_of_either(from, to)) return *failure;
  if (to.inode) return Result::error(EEXIST);
  if (to.ends_in_slash) return Result::error(ENOENT);
  if (from.directory) return Result::error(EPERM);
  return result_of(device_of(context).link(from.path, to.path));
}

Result list_directory(Context& context) {
  const auto [file, otherwise] = file_operand(context, 0, ENOTDIR);
  if (file == nullptr) return otherwise;
  return file->list(context, context.argument(1), context.argument<std::uint32_t>(2));
}

Result enter_directory(Context& context, const std::string& path) {
  const std::string& mount_point = context.host.files().mount_point;
  context.process.directory =
      path.empty() && !mount_point.empty() ? mount_point : mount_point + "/" + path;
  return Result::of(0);
}

Result change_directory(Context& context) {
  const Place place = resolve_existing(context);
  if (place.failure) return *place.failure;
  return place.directory ? enter_directory(context, place.path) : Result::error(ENOTDIR);
}

Result change_to_open_directory(Context& context) {
  const auto [file, otherwise] = file_operand(context, 0, ENOTDIR);
  if (file == nullptr) return otherwise;
  if (!file->is_directory()) return Result::error(ENOTDIR);
  const std::optional<std::string> path = device_of(context).names().path_of(file->inode());
  return path ? enter_directory(context, *path)
              : Result::not_modelled("fchdir to a directory that has been removed");
}

Result get_directory(Context& context) {
  const std::string& directory = context.process.directory;
  if (directory.empty()) return Result::native();
  if (context.argument(1) <= directory.size()) return Result::error(ERANGE);
  const bool stored =
      context.memory.write(context.argument(0), directory.c_str(), directory.size() + 1);
  return stored ? Result::of(std::ssize(directory) + 1) : Result::error(EFAULT);
}

}  // namespace

void add_name_calls(Table& table) {
  table.add(SYS_open, [](Context& context) {
    return open_path(context, context.argument<int>(1), context.argument<mode_t>(2));
  });
  table.add(SYS_openat, [](Context& context) {
    return open_path(context, context.argument<int>(2), context.argument<mode_t>(3));
  });
  table.add(SYS_creat, [](Context& context) {
    return open_path(context, O_CREAT | O_WRONLY | O_TRUNC, context.argument<mode_t>(1));
  });
  table.add(SYS_mkdir,
            [](Context& context) { return make_directory(context, context.argument<mode_t>(1)); });
  table.add(SYS_mkdirat,
            [](Context& context) { return make_directory(context, context.argument<mode_t>(2)); });
  table.add(SYS_rmdir, remove_directory);
  table.add(SYS_unlink, remove_file);
  table.add(SYS_unlinkat, [](Context& context) {
    const int flags = context.argument<int>(2);
    if ((flags & ~AT_REMOVEDIR) != 0) return Result::error(EINVAL);
    return flags != 0 ? remove_directory(context) : remove_file(context);
  });
  for (const int number : {SYS_rename, SYS_renameat, SYS_renameat2}) table.add(number, rename_path);
  table.add(SYS_link, link_path);
  table.add(SYS_linkat, link_path);
  table.add(SYS_getdents64, list_directory);
  table.add(SYS_chdir, change_directory);
  table.add(SYS_fchdir, change_to_open_directory);
  table.add(SYS_getcwd, get_directory);
  table.add(SYS_umask, [](Context& context) {
    return Result::of(std::exchange(context.process.umask, context.argument<mode_t>(0) & 0777));
  });
}

}  // namespace simcheck::detail::sys
