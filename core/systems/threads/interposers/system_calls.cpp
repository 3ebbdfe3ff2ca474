#include <linux/futex.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdint>
#include <random>
#include <span>

#include <simcheck/core/systems/threads/findings.hpp>
#include <simcheck/core/systems/threads/interposers/interposers.hpp>
#include <simcheck/core/systems/threads/runtime.hpp>

// Futexes, whatever else would differ from run to run, and the calls that cannot be modelled. Any
// other call that blocks is caught by the watchdog.

namespace simcheck::detail::threads {
namespace {

using SystemCallArguments = std::array<long, 6>;

long call_futex(Thread& thread, const SystemCallArguments& arguments) {
  const auto* const word = machine::pointer_to<std::uint32_t>(arguments[0]);
  const auto value = static_cast<std::uint32_t>(arguments[2]);
  const auto* const time = machine::pointer_to<timespec>(arguments[3]);
  const int operation = static_cast<int>(arguments[1]) & FUTEX_CMD_MASK;
  if (operation == FUTEX_WAKE || operation == FUTEX_WAKE_BITSET) {
    return wake_futex(thread, word, static_cast<int>(value));
  }
  if (operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET) {
    report_unmodelled(thread, "calls futex for more than a wait or a wake");
  }
  const clockid_t clock =
      (arguments[1] & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  const int error = wait_on_futex(
      thread, word, value,
      operation == FUTEX_WAIT ? deadline_after(thread, time) : deadline_at(clock, time));
  if (error == 0) return 0;
  errno = error;
  return -1;
}

pid_t id_of(const Thread& thread) {
  constexpr pid_t first_id = 1000;
  return first_id + thread.index;
}

long fill_at_random(Thread& thread, void* buffer, std::size_t size) {
  for (std::uint8_t& byte : std::span(static_cast<std::uint8_t*>(buffer), size)) {
    byte = static_cast<std::uint8_t>(thread.runtime->entropy.next());
  }
  return static_cast<long>(size);
}

/// With no descriptors such a call is a sleep. With some, it is fine as long as it need not wait.
int finish_polling(Thread& thread, const char* what, int ready, bool has_descriptors,
                   const timespec* timeout) {
  const Nanoseconds deadline = deadline_after(thread, timeout);
  if (ready != 0) return ready;
  if (has_descriptors && deadline > thread.runtime->now()) report_unmodelled(thread, what);
  sleep_until(thread, deadline);
  return 0;
}

int finish_polling_ms(Thread& thread, const char* what, int ready, bool has_descriptors,
                      int milliseconds) {
  const timespec timeout = {milliseconds / 1000, (milliseconds % 1000) * 1'000'000L};
  return finish_polling(thread, what, ready, has_descriptors,
                        milliseconds < 0 ? nullptr : &timeout);
}

}  // namespace
}  // namespace simcheck::detail::threads

using namespace simcheck::detail::threads;

extern "C" {

long syscall(long number, ...) noexcept {
  const Entry thread(__builtin_return_address(0));
  va_list list;
  va_start(list, number);
  // A plain array, since outside a run this may not call an inline function.
  long passed[6];
  for (long& argument : passed) argument = va_arg(list, long);
  va_end(list);
  if (thread && number == SYS_futex) return call_futex(*thread, std::to_array(passed));
  if (thread && number == SYS_gettid) return id_of(*thread);
  if (thread && number == SYS_getrandom) {
    return fill_at_random(*thread, machine::pointer_to(passed[0]), passed[1]);
  }
  return SIMCHECK_REAL(syscall)(number, passed[0], passed[1], passed[2], passed[3], passed[4],
                                passed[5]);
}

/// Weak, since older programs define their own.
[[gnu::weak]] pid_t gettid() noexcept {
  SIMCHECK_INTERPOSE(gettid);
  return id_of(*thread);
}

ssize_t getrandom(void* buffer, std::size_t size, unsigned flags) {
  SIMCHECK_INTERPOSE(getrandom, buffer, size, flags);
  return fill_at_random(*thread, buffer, size);
}

int getentropy(void* buffer, std::size_t size) {
  SIMCHECK_INTERPOSE(getentropy, buffer, size);
  fill_at_random(*thread, buffer, size);
  return 0;
}

/// std::random_device::_M_getval, which would ask the processor.
unsigned _ZNSt13random_device9_M_getvalEv(std::random_device* device) {
  SIMCHECK_INTERPOSE(_ZNSt13random_device9_M_getvalEv, device);
  return static_cast<unsigned>(thread->runtime->entropy.next());
}

int get_nprocs() noexcept {
  SIMCHECK_INTERPOSE(get_nprocs);
  return static_cast<int>(thread->runtime->options().cpus);
}

long sysconf(int name) noexcept {
  SIMCHECK_INTERPOSE(sysconf, name);
  const bool asks_for_cpus = name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF;
  return asks_for_cpus ? thread->runtime->options().cpus : SIMCHECK_REAL(sysconf)(name);
}

int sched_getcpu() noexcept {
  SIMCHECK_INTERPOSE(sched_getcpu);
  return static_cast<int>(thread->index % thread->runtime->options().cpus);
}

int poll(pollfd* descriptors, nfds_t count, int timeout) {
  SIMCHECK_INTERPOSE(poll, descriptors, count, timeout);
  const int ready = SIMCHECK_REAL(poll)(descriptors, count, 0);
  return finish_polling_ms(*thread, "blocks in poll", ready, count > 0, timeout);
}

int epoll_wait(int epoll, epoll_event* events, int most, int timeout) {
  SIMCHECK_INTERPOSE(epoll_wait, epoll, events, most, timeout);
  const int ready = SIMCHECK_REAL(epoll_wait)(epoll, events, most, 0);
  return finish_polling_ms(*thread, "blocks in epoll_wait", ready, true, timeout);
}

int select(int count, fd_set* read, fd_set* write, fd_set* except, timeval* timeout) {
  SIMCHECK_INTERPOSE(select, count, read, write, except, timeout);
  timeval none = {};
  const int ready = SIMCHECK_REAL(select)(count, read, write, except, &none);
  const timespec duration =
      timeout != nullptr ? timespec{timeout->tv_sec, timeout->tv_usec * 1000} : timespec{};
  const bool has_descriptors = count > 0 && (read || write || except);
  return finish_polling(*thread, "blocks in select", ready, has_descriptors,
                        timeout != nullptr ? &duration : nullptr);
}

pid_t fork() noexcept {
  SIMCHECK_INTERPOSE(fork);
  report_unmodelled(*thread, "calls fork");
}

int pause() {
  SIMCHECK_INTERPOSE(pause);
  report_unmodelled(*thread, "blocks in pause");
}

int sigwait(const sigset_t* signals, int* signal) {
  SIMCHECK_INTERPOSE(sigwait, signals, signal);
  report_unmodelled(*thread, "blocks in sigwait");
}

int pthread_kill(pthread_t handle, int signal) noexcept {
  SIMCHECK_INTERPOSE(pthread_kill, handle, signal);
  if (signal == 0) return 0;
  report_unmodelled(*thread, "calls pthread_kill");
}

unsigned alarm(unsigned seconds) noexcept {
  SIMCHECK_INTERPOSE(alarm, seconds);
  if (seconds == 0) return 0;
  report_unmodelled(*thread, "calls alarm");
}

}  // extern "C"
