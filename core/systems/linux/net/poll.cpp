#include <poll.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <vector>

#include <simcheck/core/systems/linux/net/calls.hpp>

// poll and select.
namespace simcheck::detail::net {
namespace {

/// When a call that waits for several files must be tried again, and when it gives up.
class Wait {
 public:
  Wait(Context& context, Nanoseconds timeout)
      : context_(&context),
        now_(context.host.clock().monotonic()),
        deadline_(after(context.call.started.value_or(now_), timeout)),
        retry_(deadline_) {}

  std::uint32_t readiness_of(const sys::OpenFile& file) {
    if (const auto* pollable = dynamic_cast<const Pollable*>(&file)) {
      retry_ = std::min(retry_, pollable->next_change(*context_));
    }
    return file.readiness(*context_);
  }

  [[nodiscard]] Nanoseconds left() const { return std::max<Nanoseconds>(deadline_ - now_, 0); }
  [[nodiscard]] Result block() const { return Result::blocked(retry_); }

 private:
  Context* context_;
  Nanoseconds now_;
  Nanoseconds deadline_;
  Nanoseconds retry_;
};

Nanoseconds optional_length(Context& context, Address address, Nanoseconds unit) {
  return address == 0 ? sys::forever : read_length(context.memory, address, unit);
}

Result poll_files(Context& context) {
  const Nanoseconds milliseconds = context.argument<int>(2);
  Nanoseconds timeout = milliseconds < 0 ? sys::forever : milliseconds * millisecond;
  if (context.call.number == SYS_ppoll) timeout = optional_length(context, context.argument(2), 1);
  if (timeout < 0) return Result::of(timeout);
  if (context.argument<unsigned>(1) > sys::Descriptors::limit) return Result::error(EINVAL);

  std::vector<pollfd> entries(context.argument<unsigned>(1));
  const std::size_t size = entries.size() * sizeof(pollfd);
  if (size > 0 && !context.memory.read(context.argument(0), entries.data(), size)) {
    return Result::error(EFAULT);
  }
  Wait wait(context, timeout);
  std::int64_t ready = 0;
  for (pollfd& entry : entries) {
    entry.revents = entry.fd < 0 ? 0 : POLLNVAL;
    if (const auto& file = context.process.descriptors.find(entry.fd)) {
      const auto wanted = static_cast<std::uint32_t>(entry.events | POLLERR | POLLHUP);
      entry.revents = static_cast<short>(wait.readiness_of(*file) & wanted);
    }
    ready += entry.revents != 0 ? 1 : 0;
  }
  if (ready == 0 && wait.left() > 0) return wait.block();
  const bool stored = size == 0 || context.memory.write(context.argument(0), entries.data(), size);
  return stored ? Result::of(ready) : Result::error(EFAULT);
}

Result select_files(Context& context) {
  // What counts as readable, as writable and as exceptional.
  constexpr std::array<std::uint32_t, 3> events = {POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR,
                                                   POLLPRI};
  constexpr int bits = 64;
  const Nanoseconds unit = context.call.number == SYS_select ? 1000 : 1;
  const Nanoseconds timeout = optional_length(context, context.argument(4), unit);
  if (timeout < 0) return Result::of(timeout);
  if (context.argument<int>(0) < 0) return Result::error(EINVAL);
  const int count = std::min(context.argument<int>(0), sys::Descriptors::limit);
  const std::size_t words = (count + bits - 1) / bits;

  Wait wait(context, timeout);
  std::array<std::vector<std::uint64_t>, 3> sets;
  std::int64_t ready = 0;
  for (std::size_t kind = 0; kind < sets.size(); ++kind) {
    if (context.argument(kind + 1) == 0 || words == 0) continue;
    std::vector<std::uint64_t> asked(words);
    if (!context.memory.read(context.argument(kind + 1), asked.data(), words * 8)) {
      return Result::error(EFAULT);
    }
    sets[kind].resize(words);
    for (int number = 0; number < count; ++number) {
      const std::uint64_t bit = std::uint64_t{1} << (number % bits);
      if ((asked[number / bits] & bit) == 0) continue;
      const auto& file = context.process.descriptors.find(number);
      if (!file) return Result::error(EBADF);
      if ((wait.readiness_of(*file) & events[kind]) == 0) continue;
      sets[kind][number / bits] |= bit;
      ++ready;
    }
  }
  if (ready == 0 && wait.left() > 0) return wait.block();

  for (std::size_t kind = 0; kind < sets.size(); ++kind) {
    if (sets[kind].empty()) continue;
    if (!context.memory.write(context.argument(kind + 1), sets[kind].data(), words * 8)) {
      return Result::error(EFAULT);
    }
  }
  // Linux tells how much of the time is left, and ignores a failure to.
  if (context.argument(4) != 0 && timeout > 0) {
    static_cast<void>(write_length(context.memory, context.argument(4), wait.left(), unit));
  }
  return Result::of(ready);
}

}  // namespace

void add_poll_calls(sys::Table& table) {
  table.add(SYS_poll, poll_files);
  table.add(SYS_ppoll, poll_files);
  table.add(SYS_select, select_files);
  table.add(SYS_pselect6, select_files);
}

}  // namespace simcheck::detail::net
