#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

#include <simcheck/core/systems/linux/files/disk_file.hpp>
#include <simcheck/core/systems/linux/files/paths.hpp>
#include <simcheck/core/systems/linux/groups.hpp>

namespace simcheck::detail::sys {
namespace {

/// What a call is about, whether it gives a path or a descriptor.
struct Subject {
  std::optional<Result> failure;
  std::optional<disk::InodeNumber> inode = {};  // None for a socket or a pipe.
  struct stat status = {};
};

Subject subject_by_descriptor(Context& context) {
  const auto [file, otherwise] = descriptor_operand(context, 0);
  if (file == nullptr) return {otherwise};
  Subject subject;
  if (const auto* disk_file = dynamic_cast<DiskFile*>(file)) subject.inode = disk_file->inode();
  file->describe(context, subject.status);
  return subject;
}

/// `flags` are those of the calls whose names end in "at".
Subject subject_of(Context& context, int flags = 0) {
  if (path_operands(context.call.number).empty()) return subject_by_descriptor(context);
  if ((flags & AT_EMPTY_PATH) != 0 && has_empty_path(context)) {
    if (context.argument<int>(0) != AT_FDCWD) return subject_by_descriptor(context);
    return {Result::not_modelled("an empty path for the working directory")};
  }
  const Place place = resolve_existing(context);
  Subject subject{place.failure, place.inode};
  if (place.inode) describe_inode(context, *place.inode, place.directory, subject.status);
  return subject;
}

/// Null for what keeps no attributes: the root, a socket or a pipe.
disk::Inode* inode_of(Context& context, const Subject& subject) {
  if (subject.inode.value_or(disk::root_inode) == disk::root_inode) return nullptr;
  return device_of(context).disk().fenced() ? nullptr : &device_of(context).inode(*subject.inode);
}

Result report_status(Context& context, std::size_t buffer, int flags = 0) {
  const Subject subject = subject_of(context, flags);
  return subject.failure ? *subject.failure : context.give(buffer, subject.status);
}

Result report_extended_status(Context& context) {
  const Subject subject = subject_of(context, context.argument<int>(2));
  if (subject.failure) return *subject.failure;
  const struct stat& status = subject.status;
  struct statx extended = {};
  extended.stx_mask = STATX_BASIC_STATS;
  extended.stx_blksize = static_cast<std::uint32_t>(status.st_blksize);
  extended.stx_nlink = static_cast<std::uint32_t>(status.st_nlink);
  extended.stx_uid = status.st_uid;
  extended.stx_gid = status.st_gid;
  extended.stx_mode = static_cast<std::uint16_t>(status.st_mode);
  extended.stx_ino = status.st_ino;
  extended.stx_size = status.st_size;
  extended.stx_blocks = status.st_blocks;
  extended.stx_mtime = {status.st_mtim.tv_sec, static_cast<std::uint32_t>(status.st_mtim.tv_nsec)};
  extended.stx_atime = extended.stx_ctime = extended.stx_mtime;
  extended.stx_dev_major = major(status.st_dev);
  extended.stx_dev_minor = minor(status.st_dev);
  return context.give(4, extended);
}

Result report_file_system(Context& context) {
  const Subject subject = subject_of(context);
  if (subject.failure) return *subject.failure;
  const std::uint64_t capacity = device_of(context).disk().settings().capacity;
  struct statfs status = {};
  status.f_type = EXT4_SUPER_MAGIC;
  status.f_bsize = status.f_frsize = page_size;
  status.f_blocks = (capacity != 0 ? capacity : disk::largest_file) / page_size;
  status.f_bfree = status.f_bavail =
      std::min(status.f_blocks, device_of(context).room() / page_size);
  status.f_files = status.f_ffree = disk::root_inode;
  status.f_namelen = NAME_MAX;
  return context.give(1, status);
}

/// As for root, all is allowed but to execute a file that nobody may.
Result check_access(Context& context, int wanted) {
  if ((wanted & ~(R_OK | W_OK | X_OK)) != 0) return Result::error(EINVAL);
  const Subject subject =
      subject_of(context, context.call.number == SYS_faccessat2 ? context.argument<int>(3) : 0);
  if (subject.failure) return *subject.failure;
  const mode_t mode = subject.status.st_mode;
  return Result::error((wanted & X_OK) == 0 || S_ISDIR(mode) || (mode & 0111) != 0 ? 0 : EACCES);
}

Result change_mode(Context& context, std::size_t mode) {
  const Subject subject = subject_of(context);
  if (disk::Inode* inode = inode_of(context, subject)) {
    inode->mode = context.argument<std::uint16_t>(mode) & ALLPERMS;
  }
  return subject.failure.value_or(Result::of(0));
}

Result change_owner(Context& context, std::size_t user, int flags = 0) {
  const Subject subject = subject_of(context, flags);
  if (subject.failure) return *subject.failure;
  const auto keeps = [&context](std::size_t index, std::uint32_t id) {
    return context.argument<int>(index) == -1 || context.argument<std::uint32_t>(index) == id;
  };
  if (keeps(user, context.host.user) && keeps(user + 1, context.host.group)) return Result::of(0);
  return Result::not_modelled("chown to another owner");
}

Result change_times(Context& context) {
  const int flags = context.argument(1) == 0 ? AT_EMPTY_PATH : context.argument<int>(3);
  const Subject subject = subject_of(context, flags);
  if (subject.failure) return *subject.failure;
  timespec modified = {0, UTIME_NOW};
  if (context.argument(2) != 0) {
    const auto times = context.memory.load<std::array<timespec, 2>>(context.argument(2));
    if (!times) return Result::error(EFAULT);
    modified = times->back();
  }
  disk::Inode* inode = inode_of(context, subject);
  if (inode == nullptr || modified.tv_nsec == UTIME_OMIT) return Result::of(0);
  constexpr Nanoseconds second = 1'000'000'000;
  if (modified.tv_nsec == UTIME_NOW) {
    inode->modified = context.host.clock().realtime();
  } else if (modified.tv_nsec >= 0 && modified.tv_nsec < second) {
    const auto seconds = std::clamp<Nanoseconds>(modified.tv_sec, 0, (forever / second) - 1);
    inode->modified = (seconds * second) + modified.tv_nsec;
  } else {
    return Result::error(EINVAL);
  }
  return Result::of(0);
}

/// Nothing on the disk is a symbolic link.
Result read_link(Context& context) {
  return resolve_existing(context).failure.value_or(Result::error(EINVAL));
}

}  // namespace

void add_attribute_calls(Table& table) {
  for (const int number : {SYS_stat, SYS_lstat, SYS_fstat}) {
    table.add(number, [](Context& context) { return report_status(context, 1); });
  }
  table.add(SYS_newfstatat,
            [](Context& context) { return report_status(context, 2, context.argument<int>(3)); });
  table.add(SYS_statx, report_extended_status);
  table.add(SYS_statfs, report_file_system);
  table.add(SYS_fstatfs, report_file_system);
  table.add(SYS_access,
            [](Context& context) { return check_access(context, context.argument<int>(1)); });
  for (const int number : {SYS_faccessat, SYS_faccessat2}) {
    table.add(number,
              [](Context& context) { return check_access(context, context.argument<int>(2)); });
  }
  for (const int number : {SYS_chmod, SYS_fchmod}) {
    table.add(number, [](Context& context) { return change_mode(context, 1); });
  }
  table.add(SYS_fchmodat, [](Context& context) { return change_mode(context, 2); });
  for (const int number : {SYS_chown, SYS_lchown, SYS_fchown}) {
    table.add(number, [](Context& context) { return change_owner(context, 1); });
  }
  table.add(SYS_fchownat,
            [](Context& context) { return change_owner(context, 2, context.argument<int>(4)); });
  table.add(SYS_utimensat, change_times);
  table.add(SYS_readlink, read_link);
  table.add(SYS_readlinkat, read_link);
}

}  // namespace simcheck::detail::sys
