#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <algorithm>
#include <cerrno>
#include <string>

#include <simcheck/core/systems/linux/files/disk_file.hpp>
#include <simcheck/core/systems/linux/files/file_system.hpp>
#include <simcheck/core/systems/linux/files/paths.hpp>
#include <simcheck/core/systems/linux/groups.hpp>

namespace simcheck::detail::sys {
namespace {

/// The flags of `open` that do for every write what those of `pwritev2` do for one.
int open_flags_for(int flags) {
  return ((flags & RWF_APPEND) != 0 ? O_APPEND : 0) | ((flags & RWF_DSYNC) != 0 ? O_DSYNC : 0) |
         ((flags & RWF_SYNC) != 0 ? O_SYNC : 0);
}

/// The positioned forms of read and write.
Result transfer_at(Context& context) {
  const std::int64_t number = context.call.number;
  const bool writes = number == SYS_pwrite64 || number == SYS_pwritev || number == SYS_pwritev2;
  const bool is_vector = number != SYS_pread64 && number != SYS_pwrite64;
  const bool has_flags = number == SYS_preadv2 || number == SYS_pwritev2;
  std::optional<std::int64_t> position = context.argument<std::int64_t>(3);
  if (has_flags && position == -1) position.reset();
  if (position.value_or(0) < 0) return Result::error(EINVAL);
  const auto [file, otherwise] = file_operand(context, 0, ESPIPE);
  if (file == nullptr) return otherwise;
  if (!(writes ? is_writable(*file) : is_readable(*file))) return Result::error(EBADF);
  const Buffers buffers =
      is_vector ? Buffers::from_vector(context.memory, context.argument(1), context.argument(2))
                : Buffers(context.memory, context.argument(1), context.argument(2));
  if (buffers.error() != 0) return Result::error(buffers.error());
  if (is_vector && buffers.size() == 0) return Result::of(0);
  const int flags = has_flags ? context.argument<int>(5) : 0;
  if ((flags & ~(RWF_APPEND | RWF_DSYNC | RWF_SYNC | RWF_HIPRI)) != 0) {
    return Result::not_modelled(fmt::format("{} with flags {:#x}", name_of_call(number), flags));
  }
  if (!writes) return file->read_at(context, buffers, position);
  return file->write_at(context, buffers, position, file->flags() | open_flags_for(flags));
}

Result seek(Context& context) {
  const auto [file, otherwise] = file_operand(context, 0, ESPIPE);
  if (file == nullptr) return otherwise;
  return file->seek(context, context.argument<std::int64_t>(1), context.argument<int>(2));
}

Result sync_file(Context& context) {
  const auto [file, otherwise] = file_operand(context, 0, EINVAL);
  return file != nullptr ? file->sync(context, context.call.number == SYS_fdatasync) : otherwise;
}

Result sync_everything(Context& context) {
  if (context.call.number == SYS_syncfs) {
    const auto [file, otherwise] = file_operand(context, 0, 0);
    if (file == nullptr) return otherwise;
  }
  context.host.write_back(context.disk);
  const Result result = result_of(device_of(context).sync_everything());
  return context.call.number == SYS_syncfs ? result : Result::of(0);
}

/// Advice, and `sync_file_range`, which flushes neither the device's cache nor a file's size.
Result make_nothing_durable(Context& context) {
  const auto [file, otherwise] = file_operand(context, 0, ESPIPE);
  return file != nullptr ? Result::of(0) : otherwise;
}

Result truncate_open_file(Context& context) {
  const auto size = context.argument<std::int64_t>(1);
  if (size < 0) return Result::error(EINVAL);
  const auto [file, otherwise] = file_operand(context, 0, EINVAL);
  if (file == nullptr) return otherwise;
  return is_writable(*file) ? resize_file(context, file->inode(), size) : Result::error(EINVAL);
}

Result truncate_path(Context& context) {
  const auto size = context.argument<std::int64_t>(1);
  if (size < 0) return Result::error(EINVAL);
  const Place place = resolve_existing(context);
  if (place.failure) return *place.failure;
  return place.directory ? Result::error(EISDIR) : resize_file(context, *place.inode, size);
}

/// The disk has no blocks to reserve, so only a file's size and its bytes can change.
Result allocate(Context& context) {
  const auto [file, otherwise] = file_operand(context, 0, ESPIPE);
  if (file == nullptr) return otherwise;
  const int mode = context.argument<int>(1);
  const auto begin = context.argument<std::int64_t>(2);
  const auto length = context.argument<std::int64_t>(3);
  if (begin < 0 || length <= 0) return Result::error(EINVAL);
  const bool keeps_size = (mode & FALLOC_FL_KEEP_SIZE) != 0;
  const int kind = mode & ~FALLOC_FL_KEEP_SIZE;
  if (kind == FALLOC_FL_PUNCH_HOLE && !keeps_size) return Result::error(EOPNOTSUPP);
  if (kind != 0 && kind != FALLOC_FL_PUNCH_HOLE && kind != FALLOC_FL_ZERO_RANGE) {
    return Result::not_modelled(fmt::format("fallocate with mode {:#x}", mode));
  }
  if (!is_writable(*file)) return Result::error(EBADF);
  if (length > static_cast<std::int64_t>(disk::largest_file) - begin) return Result::error(EFBIG);
  const std::int64_t end = begin + length;
  Result zeroed = kind != 0 ? file->zero(context, begin, end) : Result::of(0);
  if (!zeroed.succeeded() || keeps_size || end <= file->size(context)) return zeroed;
  return resize_file(context, file->inode(), end);
}

/// One side of a copy between files. It has a position of its own if the call points to one.
struct CopyEnd {
  DiskFile* file = nullptr;
  Address position_at = 0;
  std::optional<std::int64_t> position = {};

  bool load(Context& context) {
    if (position_at != 0) position = context.memory.load<std::int64_t>(position_at);
    return position_at == 0 || position.has_value();
  }

  bool advance(Context& context, std::int64_t distance) const {
    if (position) return context.memory.store(position_at, *position + distance);
    return file->seek(context, distance, SEEK_CUR).succeeded();
  }
};

Result copy_between(Context& context, CopyEnd from, CopyEnd to, std::uint64_t length) {
  // A copy may be short, and this keeps one of a large hole from taking the memory at once.
  constexpr std::uint64_t longest_copy = std::uint64_t{1} << 26;
  if (!from.load(context) || !to.load(context)) return Result::error(EFAULT);
  const std::int64_t source = from.position.value_or(from.file->offset());
  const std::int64_t target = to.position.value_or(to.file->offset());
  if (source < 0 || target < 0 || from.file->is_directory()) return Result::error(EINVAL);
  const std::uint64_t left = std::max<std::int64_t>(0, from.file->size(context) - source);
  std::string bytes(std::min({length, left, longest_copy}), '\0');
  OwnMemory memory;
  const Buffers buffer(memory, reinterpret_cast<Address>(bytes.data()), bytes.size());
  Result result = from.file->read_at(context, buffer, source);
  if (result.succeeded()) result = to.file->write_at(context, buffer, target, to.file->flags());
  if (!result.succeeded()) return result;
  const bool advanced = from.advance(context, result.value) && to.advance(context, result.value);
  return advanced ? result : Result::error(EFAULT);
}

/// Between a simulated file and anything else, both calls fail as they do between file systems
/// that cannot support them. Callers then read and write instead.
Result copy_file(Context& context) {
  const bool sends = context.call.number == SYS_sendfile;
  const int unsupported = sends ? EINVAL : EXDEV;
  const FileOperand from = file_operand(context, sends ? 1 : 0, unsupported);
  const FileOperand to = file_operand(context, sends ? 0 : 2, unsupported);
  if (from.otherwise.kind == Result::Kind::native && to.otherwise.kind == Result::Kind::native) {
    return Result::native();
  }
  for (const FileOperand* operand : {&from, &to}) {
    if (operand->file != nullptr) continue;
    return Result::error(operand->otherwise.value == -EBADF ? EBADF : unsupported);
  }
  if (!is_readable(*from.file) || !is_writable(*to.file)) return Result::error(EBADF);
  if ((to.file->flags() & O_APPEND) != 0) return Result::error(sends ? EINVAL : EBADF);
  if (sends) {
    return copy_between(context, {from.file, context.argument(2)}, {to.file}, context.argument(3));
  }
  return copy_between(context, {from.file, context.argument(1)}, {to.file, context.argument(3)},
                      context.argument(4));
}

Result unmap(Context& context) {
  const Address begin = context.argument(0);
  const std::uint64_t pages = (context.argument(1) + page_size - 1) / page_size;
  if (begin % page_size == 0) {
    context.host.files().mappings.unmap(context, begin, begin + (pages * page_size));
  }
  return Result::native();
}

}  // namespace

void add_data_calls(Table& table) {
  for (const int number :
       {SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev, SYS_preadv2, SYS_pwritev2}) {
    table.add(number, transfer_at);
  }
  for (const int number : {SYS_fadvise64, SYS_readahead, SYS_sync_file_range}) {
    table.add(number, make_nothing_durable);
  }
  table.add(SYS_lseek, seek);
  table.add(SYS_fsync, sync_file);
  table.add(SYS_fdatasync, sync_file);
  table.add(SYS_sync, sync_everything);
  table.add(SYS_syncfs, sync_everything);
  table.add(SYS_ftruncate, truncate_open_file);
  table.add(SYS_truncate, truncate_path);
  table.add(SYS_fallocate, allocate);
  table.add(SYS_sendfile, copy_file);
  table.add(SYS_copy_file_range, copy_file);
  table.add(SYS_flock, lock_whole_file);
  table.add(SYS_mmap, [](Context& context) { return context.host.files().mappings.map(context); });
  table.add(SYS_msync,
            [](Context& context) { return context.host.files().mappings.sync(context); });
  table.add(SYS_munmap, unmap);
}

}  // namespace simcheck::detail::sys
