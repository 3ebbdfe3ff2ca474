#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <filesystem>

#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/core/systems/linux/files/paths.hpp>
#include <simcheck/core/systems/programs/os/calls.hpp>
#include <simcheck/core/systems/programs/os/devices.hpp>
#include <simcheck/core/systems/programs/os/real_file.hpp>

// The calls on what is not on the simulated disk. We make them ourselves, on the program's behalf,
// and only those that read. Every other call on such a path fails as on a read-only file system.
namespace simcheck::detail::os {
namespace {

const sys::Table& disk_calls() {
  static const sys::Table table = [] {
    sys::Table calls;
    sys::add_file_calls(calls);
    return calls;
  }();
  return table;
}

/// A path that cannot be read counts as the disk's, whose handler then gives the error.
Location locate_operand(Context& context, const sys::PathOperand& operand) {
  const std::optional<std::string> path =
      context.memory.read_text(context.argument(operand.path), PATH_MAX);
  if (!path || path->empty()) return {};
  if (path->starts_with('/')) return locate(context, *path);
  if (!operand.directory || context.argument<int>(*operand.directory) == AT_FDCWD) {
    return locate(context, context.process.directory + '/' + *path);
  }
  const auto* start =
      context.process.descriptors.find_as<RealFile>(context.argument<int>(*operand.directory));
  return start != nullptr ? locate(context, start->path() + '/' + *path) : Location();
}

Result refuse_change(Caller& caller, const Location& place) {
  if (place.path.find("/__pycache__") == std::string::npos) {  // Python tries, and does not mind.
    caller.machine.surroundings().journal.note(
        caller.machine.node(),
        fmt::format("{} of {} fails with EROFS, since that is not on the simulated disk",
                    sys::name_of_call(caller.call.number), place.path));
  }
  return Result::error(EROFS);
}

/// Null if there is no such file.
std::shared_ptr<sys::OpenFile> open_invented(Caller& caller, const std::string& path, int flags) {
  if (auto device = open_device(path, flags)) return device;
  if (const auto contents = invented_contents(caller, path))
    return RealFile::invent(*contents, path);
  std::optional<int> number;
  for (int standard = 0; const char* name : {"/dev/stdin", "/dev/stdout", "/dev/stderr"}) {
    if (path == name) number = standard;
    ++standard;
  }
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    if (path.starts_with(folder)) number = text::parse_number<int>(path.substr(folder.size()));
  }
  return number ? caller.process.descriptors.find(*number) : nullptr;
}

/// Returns 0 or an errno.
int examine(Caller& caller, const Location& place, bool follows, struct stat& status) {
  if (place.kind == Location::Kind::invented) {
    const std::shared_ptr<sys::OpenFile> file = open_invented(caller, place.path, O_RDONLY);
    if (file) file->describe(caller, status);
    return file ? 0 : ENOENT;
  }
  const int flags = follows ? 0 : AT_SYMLINK_NOFOLLOW;
  if (::fstatat(AT_FDCWD, place.real_path.c_str(), &status, flags) != 0) return errno;
  make_repeatable(status);
  return 0;
}

bool is_of_the_kernel(int descriptor) {
  struct statfs system = {};
  return ::fstatfs(descriptor, &system) != 0 || system.f_type == PROC_SUPER_MAGIC ||
         system.f_type == SYSFS_MAGIC;
}

Result open_outside(Caller& caller, const Location& place, int flags) {
  const bool changes = (flags & O_ACCMODE) != O_RDONLY || (flags & O_TRUNC) != 0;
  if (place.kind == Location::Kind::invented) {
    std::shared_ptr<sys::OpenFile> file = open_invented(caller, place.path, flags);
    if (!file) return Result::error((flags & O_CREAT) != 0 ? EACCES : ENOENT);
    if (changes && dynamic_cast<RealFile*>(file.get()) != nullptr) return Result::error(EACCES);
    return net::install(caller, std::move(file), flags);
  }
  struct stat status = {};
  const int error = examine(caller, place, true, status);
  if (error == 0 && (flags & O_CREAT) != 0 && (flags & O_EXCL) != 0) return Result::error(EEXIST);
  if (changes || (error != 0 && (flags & O_CREAT) != 0)) return refuse_change(caller, place);
  if (error != 0) return Result::error(error);
  // Merely opening a device or a pipe can have an effect.
  if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) {
    return Result::not_modelled("the real device, pipe or socket " + place.path);
  }
  codec::Descriptor real(
      ::open(place.real_path.c_str(), O_RDONLY | O_CLOEXEC | (flags & (O_DIRECTORY | O_NOFOLLOW))));
  if (!real.is_open()) return Result::error(errno);
  if (is_of_the_kernel(real.get())) return Result::error(ENOENT);
  return net::install(caller, std::make_shared<RealFile>(std::move(real), place.path), flags);
}

struct statx extended(const struct stat& status) {
  struct statx result = {};
  result.stx_mask = STATX_BASIC_STATS;
  result.stx_blksize = static_cast<std::uint32_t>(status.st_blksize);
  result.stx_nlink = static_cast<std::uint32_t>(status.st_nlink);
  result.stx_uid = status.st_uid;
  result.stx_gid = status.st_gid;
  result.stx_mode = static_cast<std::uint16_t>(status.st_mode);
  result.stx_ino = status.st_ino;
  result.stx_size = static_cast<std::uint64_t>(status.st_size);
  result.stx_blocks = static_cast<std::uint64_t>(status.st_blocks);
  result.stx_atime = result.stx_ctime = result.stx_mtime = {
      status.st_mtim.tv_sec, static_cast<std::uint32_t>(status.st_mtim.tv_nsec)};
  result.stx_rdev_major = major(status.st_rdev);
  result.stx_rdev_minor = minor(status.st_rdev);
  result.stx_dev_major = major(status.st_dev);
  result.stx_dev_minor = minor(status.st_dev);
  return result;
}

Result stat_outside(Caller& caller, const Location& place, int flags, std::size_t result) {
  struct stat status = {};
  if (const int error = examine(caller, place, (flags & AT_SYMLINK_NOFOLLOW) == 0, status)) {
    return Result::error(error);
  }
  return caller.call.number == SYS_statx ? caller.give(result, extended(status))
                                         : caller.give(result, status);
}

Result check_access(Caller& caller, const Location& place, int mode) {
  struct stat status = {};
  if (const int error = examine(caller, place, true, status)) return Result::error(error);
  if ((mode & W_OK) != 0 && !S_ISCHR(status.st_mode)) return Result::error(EROFS);
  return Result::error((mode & X_OK) != 0 && (status.st_mode & 0111) == 0 ? EACCES : 0);
}

Result read_link(Caller& caller, const Location& place, std::size_t buffer) {
  std::string target;
  if (place.path == "/proc/self/exe") {
    target = caller.own_process().executable;
  } else if (place.kind == Location::Kind::invented) {
    return Result::error(open_invented(caller, place.path, O_RDONLY) ? EINVAL : ENOENT);
  } else {
    std::error_code error;
    target = std::filesystem::read_symlink(place.real_path, error);
    if (error) return Result::error(error.value());
    // A relative link may lead out of the launch directory, whose parent nodes cannot see.
    if (place.real_path.starts_with('.') && !target.starts_with('/')) {
      target = node_path_of(std::filesystem::path(place.real_path).parent_path() / target);
    }
  }
  target.resize(std::min<std::size_t>(target.size(), caller.argument(buffer + 1)));
  const bool stored = caller.memory.write(caller.argument(buffer), target.data(), target.size());
  return stored ? Result::of(std::ssize(target)) : Result::error(EFAULT);
}

Result describe_file_system(Context& context) {
  struct statfs system = {.f_type = EXT4_SUPER_MAGIC, .f_bsize = 4096, .f_namelen = NAME_MAX};
  system.f_frsize = system.f_bsize;
  return context.give(1, system);
}

/// `after` is the index of the argument that follows the path.
Result call_outside(Caller& caller, const Location& place, std::size_t after) {
  struct stat status = {};
  switch (caller.call.number) {
    case SYS_open:
    case SYS_openat:
      return open_outside(caller, place, caller.argument<int>(after));
    case SYS_creat:
      return open_outside(caller, place, O_WRONLY | O_CREAT | O_TRUNC);
    case SYS_stat:
      return stat_outside(caller, place, 0, 1);
    case SYS_lstat:
      return stat_outside(caller, place, AT_SYMLINK_NOFOLLOW, 1);
    case SYS_newfstatat:
      return stat_outside(caller, place, caller.argument<int>(3), 2);
    case SYS_statx:
      return stat_outside(caller, place, caller.argument<int>(2), 4);
    case SYS_access:
    case SYS_faccessat:
    case SYS_faccessat2:
      return check_access(caller, place, caller.argument<int>(after));
    case SYS_readlink:
    case SYS_readlinkat:
      return read_link(caller, place, after);
    case SYS_statfs:
      if (const int error = examine(caller, place, true, status)) return Result::error(error);
      return describe_file_system(caller);
    case SYS_chdir:
      if (const int error = examine(caller, place, true, status)) return Result::error(error);
      if (S_ISDIR(status.st_mode)) caller.process.directory = place.path;
      return Result::error(S_ISDIR(status.st_mode) ? 0 : ENOTDIR);
    case SYS_mkdir:
    case SYS_mkdirat:
      if (examine(caller, place, false, status) == 0) return Result::error(EEXIST);
      return refuse_change(caller, place);
    default:
      return refuse_change(caller, place);
  }
}

Result route_by_path(Context& context) {
  for (const sys::PathOperand& operand : sys::path_operands(context.call.number)) {
    const Location place = locate_operand(context, operand);
    if (place.kind == Location::Kind::disk) continue;
    return call_outside(caller_of(context), place, operand.path + 1);
  }
  if (context.call.number == SYS_open || context.call.number == SYS_openat) {
    std::uint64_t& flags = context.call.arguments[context.call.number == SYS_open ? 1 : 2];
    if ((flags & O_TMPFILE) == O_TMPFILE) return unsupported(EOPNOTSUPP, "O_TMPFILE");
    // A descriptor that can read serves wherever one that only names its file would.
    if ((flags & O_PATH) != 0) flags &= O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW;
  }
  return disk_calls().handle(context);
}

Result route_by_descriptor(Context& context) {
  const std::int64_t number = context.call.number;
  auto* file = context.process.descriptors.find_as<RealFile>(
      context.argument<int>(number == SYS_mmap ? 4 : 0));
  if (file == nullptr) return disk_calls().handle(context);
  const sys::Buffers buffer(context.memory, context.argument(1), context.argument(2));
  switch (number) {
    case SYS_pread64:
      return file->read_at(buffer, context.argument<std::int64_t>(3));
    case SYS_lseek:
      return file->seek(context.argument<std::int64_t>(1), context.argument<int>(2));
    case SYS_getdents64:
      return file->list(buffer);
    case SYS_mmap:
      return Result::mapped(file->descriptor());
    case SYS_fstatfs:
      return describe_file_system(context);
    case SYS_fchdir:
      if (file->is_directory()) context.process.directory = file->path();
      return Result::error(file->is_directory() ? 0 : ENOTDIR);
    case SYS_fchmod:
    case SYS_fchown:
      return Result::error(EROFS);
    case SYS_preadv:
    case SYS_preadv2:
      return Result::not_modelled("preadv on a file of the real machine");
    default:
      return Result::of(0);  // Syncs, locks and advice have nothing to do.
  }
}

/// What is not on the disk is never changed, so any lock on it is free.
Result control_file(Context& context) {
  Result result = disk_calls().handle(context);
  if (result.kind != Result::Kind::not_modelled) return result;
  switch (context.argument<int>(1)) {
    case F_GETLK:
    case F_OFD_GETLK:
      return context.give(2, short{F_UNLCK});
    case F_SETLK:
    case F_SETLKW:
    case F_OFD_SETLK:
    case F_OFD_SETLKW:
      return Result::of(0);
    case F_GETPIPE_SZ:
    case F_SETPIPE_SZ:
      return unsupported(EINVAL, "resizing a pipe");
    default:
      return result;
  }
}

/// It sends as much as one read and one write can, which its callers must allow for.
Result send_file(Context& context) {
  constexpr std::uint64_t most = 65'536;
  Caller& caller = caller_of(context);

  const Address from = context.argument(1);
  const bool has_offset = context.argument(2) != 0;
  std::optional<std::uint64_t> offset = context.memory.load<std::uint64_t>(context.argument(2));
  if (!has_offset) offset = make_own_call(caller, {SYS_lseek, {from, 0, SEEK_CUR}}).value;
  if (!offset) return Result::error(EFAULT);

  std::string bytes(std::min(context.argument(3), most), '\0');
  const auto buffer = reinterpret_cast<Address>(bytes.data());
  Result result = make_own_call(caller, {SYS_pread64, {from, buffer, bytes.size(), *offset}});
  if (result.value <= 0) return result.value == -ESPIPE ? Result::error(EINVAL) : result;
  result = make_own_call(caller, {SYS_write,
                                  {context.argument(0), buffer, std::uint64_t(result.value)},
                                  context.call.started});
  if (!result.succeeded()) return result;
  const std::uint64_t end = *offset + result.value;
  const Result moved =
      has_offset ? context.give(2, end) : make_own_call(caller, {SYS_lseek, {from, end, SEEK_SET}});
  return moved.succeeded() ? result : moved;
}

}  // namespace

void add_real_file_calls(sys::Table& table) {
  constexpr int call_numbers = 512;
  for (int number = 0; number < call_numbers; ++number) {
    if (!sys::path_operands(number).empty()) table.add(number, route_by_path);
  }
  for (const int number : {SYS_pread64, SYS_preadv, SYS_preadv2, SYS_lseek, SYS_getdents64,
                           SYS_mmap, SYS_fstatfs, SYS_fchdir, SYS_fchmod, SYS_fchown, SYS_fsync,
                           SYS_fdatasync, SYS_flock, SYS_fadvise64, SYS_readahead}) {
    table.add(number, route_by_descriptor);
  }
  table.add(SYS_fcntl, control_file);
  table.add(SYS_sendfile, send_file);
}

}  // namespace simcheck::detail::os
