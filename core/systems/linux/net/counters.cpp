#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include <simcheck/core/systems/linux/net/calls.hpp>

// The two files that are read as a 64-bit count: eventfd and timerfd.
namespace simcheck::detail::net {
namespace {

constexpr std::int64_t size_of_count = sizeof(std::uint64_t);

Result give_count(const Buffers& buffers, std::uint64_t count) {
  const bool stored = buffers.scatter({reinterpret_cast<const char*>(&count), sizeof count});
  return stored ? Result::of(size_of_count) : Result::error(EFAULT);
}

class EventFile final : public Pollable {
 public:
  EventFile(std::uint64_t count, int flags)
      : Pollable(O_RDWR | (flags & EFD_NONBLOCK)),
        count_(count),
        is_semaphore_((flags & EFD_SEMAPHORE) != 0) {}

  Result read(Context& /*context*/, const Buffers& buffers) override {
    if (buffers.size() < size_of_count) return Result::error(EINVAL);
    if (count_ == 0) return Result::blocked();
    const std::uint64_t taken = is_semaphore_ ? 1 : count_;
    count_ -= taken;
    ++edges_.out;
    return give_count(buffers, taken);
  }

  Result write(Context& /*context*/, const Buffers& buffers) override {
    if (buffers.size() != size_of_count) return Result::error(EINVAL);
    const std::optional<std::string> bytes = buffers.gather(0, size_of_count);
    if (!bytes) return Result::error(EFAULT);
    std::uint64_t added = 0;
    std::memcpy(&added, bytes->data(), sizeof added);
    if (added > most) return Result::error(EINVAL);
    if (added > most - count_) return Result::blocked();
    count_ += added;
    ++edges_.in;
    return Result::of(size_of_count);
  }

  [[nodiscard]] std::uint32_t readiness(Context& /*context*/) const override {
    return (count_ > 0 ? POLLIN : 0) | (count_ < most ? POLLOUT : 0);
  }
  [[nodiscard]] Edges edges(Context& /*context*/) const override { return edges_; }

 private:
  static constexpr std::uint64_t most = UINT64_MAX - 1;

  std::uint64_t count_;
  bool is_semaphore_;
  Edges edges_;
};

class TimerFile final : public Pollable {
 public:
  TimerFile(bool is_realtime, int flags)
      : Pollable(O_RDWR | (flags & TFD_NONBLOCK)), is_realtime_(is_realtime) {}

  void set(Context& context, Nanoseconds value, Nanoseconds interval, bool is_absolute) {
    // Only an absolute time follows the wall clock when that is set.
    follows_wall_clock_ = is_realtime_ && is_absolute;
    expiry_ = value == 0 ? sys::forever : after(is_absolute ? 0 : now(context), value);
    interval_ = interval;
    ++settings_;
  }

  [[nodiscard]] bool tell_setting(Context& context, Address address) const {
    const Nanoseconds next = next_expiry(expirations(context));
    return write_length(context.memory, address, interval_) &&
           write_length(context.memory, address + sizeof(timespec),
                        next == sys::forever ? 0 : next - now(context));
  }

  Result read(Context& context, const Buffers& buffers) override {
    if (buffers.size() < size_of_count) return Result::error(EINVAL);
    const Nanoseconds count = expirations(context);
    if (count == 0) return Result::blocked(next_change(context));
    expiry_ = next_expiry(count);
    ++settings_;
    return give_count(buffers, static_cast<std::uint64_t>(count));
  }

  [[nodiscard]] std::uint32_t readiness(Context& context) const override {
    return expirations(context) > 0 ? POLLIN : 0;
  }

  /// A periodic timer wakes its readers once, until it has been read.
  [[nodiscard]] Edges edges(Context& context) const override {
    return {(2 * settings_) + (expirations(context) > 0 ? 1 : 0), 0};
  }

  [[nodiscard]] Nanoseconds next_change(Context& context) const override {
    if (expiry_ == sys::forever || expirations(context) > 0) return sys::forever;
    return after(context.host.clock().monotonic(), expiry_ - now(context));
  }

 private:
  [[nodiscard]] Nanoseconds now(Context& context) const {
    return follows_wall_clock_ ? context.host.clock().realtime() : context.host.clock().monotonic();
  }

  [[nodiscard]] Nanoseconds expirations(Context& context) const {
    const Nanoseconds late = now(context) - expiry_;
    return late < 0 ? 0 : 1 + (interval_ == 0 ? 0 : late / interval_);
  }

  [[nodiscard]] Nanoseconds next_expiry(Nanoseconds passed) const {
    return passed > 0 && interval_ == 0 ? sys::forever : after(expiry_, passed * interval_);
  }

  bool is_realtime_;
  bool follows_wall_clock_ = false;
  Nanoseconds expiry_ = sys::forever;  // The first that has not been read.
  Nanoseconds interval_ = 0;
  std::uint64_t settings_ = 0;
};

Result create_event_file(Context& context) {
  const int flags = context.call.number == SYS_eventfd2 ? context.argument<int>(1) : 0;
  if ((flags & ~(EFD_NONBLOCK | EFD_CLOEXEC | EFD_SEMAPHORE)) != 0) return Result::error(EINVAL);
  return install(context, std::make_shared<EventFile>(context.argument<unsigned>(0), flags), flags);
}

Result create_timer_file(Context& context) {
  const int clock = context.argument<int>(0);
  const int flags = context.argument<int>(1);
  if ((clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC && clock != CLOCK_BOOTTIME) ||
      (flags & ~(TFD_NONBLOCK | TFD_CLOEXEC)) != 0) {
    return Result::error(EINVAL);
  }
  return install(context, std::make_shared<TimerFile>(clock == CLOCK_REALTIME, flags), flags);
}

Result use_timer_file(Context& context) {
  const sys::Descriptors& descriptors = context.process.descriptors;
  auto* timer = descriptors.find_as<TimerFile>(context.argument<int>(0));
  if (timer == nullptr) {
    return Result::error(descriptors.find(context.argument<int>(0)) ? EINVAL : EBADF);
  }
  if (context.call.number == SYS_timerfd_gettime) {
    return Result::error(timer->tell_setting(context, context.argument(1)) ? 0 : EFAULT);
  }
  const int flags = context.argument<int>(1);
  if ((flags & TFD_TIMER_CANCEL_ON_SET) != 0)
    return Result::not_modelled("TFD_TIMER_CANCEL_ON_SET");
  if ((flags & ~TFD_TIMER_ABSTIME) != 0) return Result::error(EINVAL);
  const Nanoseconds interval = read_length(context.memory, context.argument(2));
  const Nanoseconds value = read_length(context.memory, context.argument(2) + sizeof(timespec));
  if (interval < 0 || value < 0) return Result::of(std::min(interval, value));
  if (context.argument(3) != 0 && !timer->tell_setting(context, context.argument(3))) {
    return Result::error(EFAULT);
  }
  timer->set(context, value, interval, flags != 0);
  return Result::of(0);
}

}  // namespace

void add_counter_calls(sys::Table& table) {
  table.add(SYS_eventfd, create_event_file);
  table.add(SYS_eventfd2, create_event_file);
  table.add(SYS_timerfd_create, create_timer_file);
  table.add(SYS_timerfd_settime, use_timer_file);
  table.add(SYS_timerfd_gettime, use_timer_file);
}

}  // namespace simcheck::detail::net
