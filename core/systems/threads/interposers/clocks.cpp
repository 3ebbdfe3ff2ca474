#include <sched.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ctime>

#include <simcheck/core/systems/threads/interposers/interposers.hpp>
#include <simcheck/core/systems/threads/runtime.hpp>

namespace simcheck::detail::threads {
namespace {

constexpr Nanoseconds second = 1'000'000'000;

/// What a clock shows when a run starts: noon on 1 January 2020, or an uptime of an hour.
Nanoseconds origin_of(clockid_t clock) {
  if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI) {
    return 1'577'880'000 * second;
  }
  return clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID ? 0 : 3600 * second;
}

/// A deadline more than a century away stands for none, as `time_point::max()` does.
Nanoseconds as_deadline(const timespec& time, Nanoseconds offset) {
  constexpr Nanoseconds century = 100LL * 365 * 24 * 3600 * second;
  const base::Int128 deadline = (base::Int128{time.tv_sec} * second) + time.tv_nsec + offset;
  return deadline > century ? never : static_cast<Nanoseconds>(std::max<base::Int128>(deadline, 0));
}

timespec time_on(Thread& thread, clockid_t clock) {
  const Nanoseconds time = origin_of(clock) + thread.runtime->read_clock(thread);
  return {time / second, time % second};
}

bool is_valid(const timespec& time) {
  return time.tv_sec >= 0 && time.tv_nsec >= 0 && time.tv_nsec < second;
}

}  // namespace

Nanoseconds deadline_at(clockid_t clock, const timespec* time) {
  return time != nullptr ? as_deadline(*time, -origin_of(clock)) : never;
}

Nanoseconds deadline_after(const Thread& thread, const timespec* duration) {
  return duration != nullptr ? as_deadline(*duration, thread.runtime->now()) : never;
}

}  // namespace simcheck::detail::threads

using namespace simcheck::detail::threads;

extern "C" {

int clock_gettime(clockid_t clock, timespec* time) noexcept {
  SIMCHECK_INTERPOSE(clock_gettime, clock, time);
  *time = time_on(*thread, clock);
  return 0;
}

int timespec_get(timespec* time, int base) noexcept {
  SIMCHECK_INTERPOSE(timespec_get, time, base);
  *time = time_on(*thread, CLOCK_REALTIME);
  return base;
}

int gettimeofday(timeval* time, void* zone) noexcept {
  SIMCHECK_INTERPOSE(gettimeofday, time, zone);
  const timespec now = time_on(*thread, CLOCK_REALTIME);
  *time = {now.tv_sec, now.tv_nsec / 1000};
  return 0;
}

time_t time(time_t* result) noexcept {
  SIMCHECK_INTERPOSE(time, result);
  const time_t now = time_on(*thread, CLOCK_REALTIME).tv_sec;
  if (result != nullptr) *result = now;
  return now;
}

clock_t clock() noexcept {
  SIMCHECK_INTERPOSE(clock);
  return thread->runtime->read_clock(*thread) / (second / CLOCKS_PER_SEC);
}

int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
  SIMCHECK_INTERPOSE(clock_nanosleep, clock, flags, time, left);
  if (!is_valid(*time)) return EINVAL;
  sleep_until(*thread,
              flags == TIMER_ABSTIME ? deadline_at(clock, time) : deadline_after(*thread, time));
  return 0;
}

int nanosleep(const timespec* duration, timespec* left) {
  SIMCHECK_INTERPOSE(nanosleep, duration, left);
  if (!is_valid(*duration)) {
    errno = EINVAL;
    return -1;
  }
  sleep_until(*thread, deadline_after(*thread, duration));
  return 0;
}

int usleep(useconds_t microseconds) {
  SIMCHECK_INTERPOSE(usleep, microseconds);
  sleep_until(*thread, thread->runtime->now() + (Nanoseconds{microseconds} * 1000));
  return 0;
}

unsigned sleep(unsigned seconds) {
  SIMCHECK_INTERPOSE(sleep, seconds);
  const timespec duration = {seconds, 0};
  sleep_until(*thread, deadline_after(*thread, &duration));
  return 0;
}

int sched_yield() noexcept {
  SIMCHECK_INTERPOSE(sched_yield);
  yield(*thread);
  return 0;
}

}  // extern "C"
