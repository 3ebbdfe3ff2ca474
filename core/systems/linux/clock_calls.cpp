#include <sys/syscall.h>
#include <sys/time.h>

#include <cerrno>
#include <ctime>

#include <simcheck/core/systems/linux/linux.hpp>

namespace simcheck::detail::sys {
namespace {

constexpr Nanoseconds one_second = 1'000'000'000;

/// The clocks of processor time run with the monotonic one, as if the caller were always busy.
std::optional<Nanoseconds> read_clock(Context& context, int clock) {
  if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI ||
      clock == CLOCK_REALTIME_ALARM) {
    return context.host.clock().realtime();
  }
  if (clock > CLOCK_BOOTTIME_ALARM) return std::nullopt;
  return context.host.clock().monotonic();
}

Result get_time(Context& context) {
  const std::optional<Nanoseconds> now = read_clock(context, context.argument<int>(0));
  if (!now) return Result::error(EINVAL);
  return context.give(1, timespec{*now / one_second, *now % one_second});
}

Result get_resolution(Context& context) {
  if (!read_clock(context, context.argument<int>(0))) return Result::error(EINVAL);
  return context.argument(1) == 0 ? Result::of(0) : context.give(1, timespec{0, 1});
}

Result get_time_of_day(Context& context) {
  const struct timezone utc = {};
  if (context.argument(1) != 0 && !context.give(1, utc).succeeded()) return Result::error(EFAULT);
  if (context.argument(0) == 0) return Result::of(0);
  const Nanoseconds now = context.host.clock().realtime();
  return context.give(0, timeval{now / one_second, now % one_second / 1000});
}

Result get_seconds(Context& context) {
  const std::int64_t seconds = context.host.clock().realtime() / one_second;
  const bool stored = context.argument(0) == 0 || context.give(0, seconds).succeeded();
  return stored ? Result::of(seconds) : Result::error(EFAULT);
}

Nanoseconds saturated_sum(Nanoseconds left, Nanoseconds right) {
  Nanoseconds sum = 0;
  return __builtin_add_overflow(left, right, &sum) ? forever : sum;
}

Result sleep_on(Context& context, int clock, bool absolute, Address request) {
  const std::optional<Nanoseconds> now = read_clock(context, clock);
  if (!now) return Result::error(EINVAL);
  const std::optional<timespec> time = context.memory.load<timespec>(request);
  if (!time) return Result::error(EFAULT);
  if (time->tv_sec < 0 || time->tv_nsec < 0 || time->tv_nsec >= one_second) {
    return Result::error(EINVAL);
  }
  if (time->tv_sec >= forever / one_second) return Result::blocked();
  const Nanoseconds wanted = (time->tv_sec * one_second) + time->tv_nsec;
  const Nanoseconds monotonic = context.host.clock().monotonic();
  const Nanoseconds deadline = absolute ? saturated_sum(monotonic, wanted - *now)
                                        : saturated_sum(context.call.started.value_or(0), wanted);
  return monotonic >= deadline ? Result::of(0) : Result::blocked(deadline);
}

}  // namespace

void add_clock_calls(Table& table) {
  table.add(SYS_clock_gettime, get_time);
  table.add(SYS_clock_getres, get_resolution);
  table.add(SYS_gettimeofday, get_time_of_day);
  table.add(SYS_time, get_seconds);
  table.add(SYS_nanosleep, [](Context& context) {
    return sleep_on(context, CLOCK_MONOTONIC, /*absolute=*/false, context.argument(0));
  });
  table.add(SYS_clock_nanosleep, [](Context& context) {
    const bool absolute = (context.argument<int>(1) & TIMER_ABSTIME) != 0;
    return sleep_on(context, context.argument<int>(0), absolute, context.argument(2));
  });
}

}  // namespace simcheck::detail::sys
