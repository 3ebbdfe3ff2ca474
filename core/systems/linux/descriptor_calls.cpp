#include <fcntl.h>
#include <linux/close_range.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>

#include <simcheck/core/systems/linux/files/disk_file.hpp>
#include <simcheck/core/systems/linux/files/locks.hpp>
#include <simcheck/core/systems/linux/groups.hpp>

namespace simcheck::detail::sys {

Operand descriptor_operand(Context& context, std::size_t index) {
  const Descriptors& descriptors = context.process.descriptors;
  const int number = context.argument<int>(index);
  if (descriptors.is_native(number)) return {nullptr, Result::native()};
  OpenFile* file = descriptors.find(number).get();
  if (file == nullptr) return {nullptr, Result::error(EBADF)};
  const std::optional<int> native = file->native_descriptor();
  if (!native) return {file};
  context.call.arguments.at(index) = *native;
  return {nullptr, Result::native()};
}

bool is_readable(const OpenFile& file) {
  const int access = file.flags() & O_ACCMODE;
  return access == O_RDONLY || access == O_RDWR;
}

bool is_writable(const OpenFile& file) {
  const int access = file.flags() & O_ACCMODE;
  return access == O_WRONLY || access == O_RDWR;
}

namespace {

template <bool Writes, bool Vector>
Result read_or_write(Context& context) {
  const auto [file, otherwise] = descriptor_operand(context, 0);
  if (file == nullptr) return otherwise;
  if (!(Writes ? is_writable(*file) : is_readable(*file))) return Result::error(EBADF);
  const Buffers buffers =
      Vector ? Buffers::from_vector(context.memory, context.argument(1), context.argument(2))
             : Buffers(context.memory, context.argument(1), context.argument(2));
  if (buffers.error() != 0) return Result::error(buffers.error());
  if (Vector && buffers.size() == 0) return Result::of(0);
  Result result = Writes ? file->write(context, buffers) : file->read(context, buffers);
  if (result.kind != Result::Kind::blocked || (file->flags() & O_NONBLOCK) == 0) return result;
  const auto done = static_cast<std::int64_t>(context.call.progress);
  return done > 0 ? Result::of(done) : Result::error(EAGAIN);
}

Result close_descriptor(Context& context) {
  const int number = context.argument<int>(0);
  if (context.process.descriptors.is_native(number)) return Result::native();
  return Result::error(context.process.descriptors.close(context, number));
}

Result close_descriptors(Context& context) {
  Descriptors& descriptors = context.process.descriptors;
  const std::int64_t first = context.argument<std::uint32_t>(0);
  const std::int64_t last = context.argument<std::uint32_t>(1);
  if (first > last) return Result::error(EINVAL);
  const bool only_marks = (context.argument(2) & CLOSE_RANGE_CLOEXEC) != 0;
  std::int64_t next = std::max<std::int64_t>(first, descriptors.first());
  for (; next <= last && next < descriptors.end(); ++next) {
    const int number = static_cast<int>(next);
    if (!only_marks) descriptors.close(context, number);
    if (descriptors.find(number)) descriptors.set_close_on_exec(number, true);
  }
  return first < descriptors.first() ? Result::native() : Result::of(0);
}

Result duplicate(Context& context, int at_least, bool close_on_exec) {
  Descriptors& descriptors = context.process.descriptors;
  const int number = context.argument<int>(0);
  if (descriptors.is_native(number)) return Result::native();
  if (!descriptors.find(number)) return Result::error(EBADF);
  if (at_least < 0 || at_least - descriptors.first() >= Descriptors::limit) {
    return Result::error(EINVAL);
  }
  return Result::of(descriptors.add(descriptors.find(number), close_on_exec, at_least));
}

Result duplicate_onto(Context& context, bool close_on_exec) {
  Descriptors& descriptors = context.process.descriptors;
  const int from = context.argument<int>(0);
  const int to = context.argument<int>(1);
  if (descriptors.is_native(from) && to < descriptors.first()) return Result::native();
  if (descriptors.is_native(from) || descriptors.is_native(to)) {
    return Result::not_modelled("dup2 between a real descriptor and a simulated one");
  }
  const std::shared_ptr<OpenFile> file = descriptors.find(from);
  if (!file || to < 0 || to - descriptors.first() >= Descriptors::limit)
    return Result::error(EBADF);
  if (from == to) return Result::of(to);
  descriptors.close(context, to);
  return Result::of(descriptors.add(file, close_on_exec, to));
}

void change_flags(OpenFile& file, int mask, int flags) {
  file.set_flags((file.flags() & ~mask) | (flags & mask));
}

Result control_descriptor(Context& context) {
  Descriptors& descriptors = context.process.descriptors;
  const int number = context.argument<int>(0);
  if (descriptors.is_native(number)) return Result::native();
  OpenFile* file = descriptors.find(number).get();
  if (file == nullptr) return Result::error(EBADF);
  const int command = context.argument<int>(1);
  const int value = context.argument<int>(2);
  switch (command) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
      return duplicate(context, value, command == F_DUPFD_CLOEXEC);
    case F_GETFD:
      return Result::of(descriptors.closes_on_exec(number) ? FD_CLOEXEC : 0);
    case F_SETFD:
      descriptors.set_close_on_exec(number, (value & FD_CLOEXEC) != 0);
      return Result::of(0);
    case F_GETFL:
      return Result::of(file->flags());
    case F_SETFL:
      change_flags(*file, O_APPEND | O_NONBLOCK | O_DIRECT | O_NOATIME, value);
      return Result::of(0);
    default:
      break;
  }
  auto* disk_file = dynamic_cast<DiskFile*>(file);
  if (disk_file != nullptr && is_lock_command(command)) return lock_range(context, *disk_file);
  return Result::not_modelled("fcntl with command " + std::to_string(command));
}

Result control_device(Context& context) {
  Descriptors& descriptors = context.process.descriptors;
  const int number = context.argument<int>(0);
  const auto request = context.argument<std::uint32_t>(1);
  if ((request == FIOCLEX || request == FIONCLEX) && descriptors.find(number)) {
    descriptors.set_close_on_exec(number, request == FIOCLEX);
    return Result::of(0);
  }
  const auto [file, otherwise] = descriptor_operand(context, 0);
  if (file == nullptr) return otherwise;
  if (request != FIONBIO) return file->control(context, request, context.argument(2));
  const std::optional<int> on = context.memory.load<int>(context.argument(2));
  if (!on) return Result::error(EFAULT);
  change_flags(*file, O_NONBLOCK, *on != 0 ? O_NONBLOCK : 0);
  return Result::of(0);
}

}  // namespace

void add_descriptor_calls(Table& table) {
  table.add(SYS_read, read_or_write<false, false>);
  table.add(SYS_readv, read_or_write<false, true>);
  table.add(SYS_write, read_or_write<true, false>);
  table.add(SYS_writev, read_or_write<true, true>);
  table.add(SYS_close, close_descriptor);
  table.add(SYS_close_range, close_descriptors);
  table.add(SYS_dup, [](Context& context) { return duplicate(context, 0, false); });
  table.add(SYS_dup2, [](Context& context) { return duplicate_onto(context, false); });
  table.add(SYS_dup3, [](Context& context) {
    const int flags = context.argument<int>(2);
    if ((flags & ~O_CLOEXEC) != 0 || context.argument<int>(0) == context.argument<int>(1)) {
      return Result::error(EINVAL);
    }
    return duplicate_onto(context, flags != 0);
  });
  table.add(SYS_fcntl, control_descriptor);
  table.add(SYS_ioctl, control_device);
}

}  // namespace simcheck::detail::sys
