#include <fmt/format.h>
#include <linux/futex.h>
#include <sys/syscall.h>

#include <algorithm>

#include <simcheck/core/systems/programs/os/calls.hpp>

namespace simcheck::detail::os {
namespace {

bool is_waiting(const Thread& thread) {
  return thread.futex && !thread.futex->woken && thread.state != Thread::State::ended;
}

/// The caller's own threads that wait on an address, with the one that came first at the front.
std::vector<Thread*> waiters_on(Caller& caller, Address address, std::uint32_t bits) {
  std::vector<Thread*> waiters;
  for (Thread& thread : caller.own_process().threads) {
    if (is_waiting(thread) && thread.futex->address == address &&
        (thread.futex->bits & bits) != 0) {
      waiters.push_back(&thread);
    }
  }
  std::ranges::sort(waiters, {}, [](const Thread* thread) { return thread->futex->ticket; });
  return waiters;
}

void wake_waiter(Machine& machine, Thread& thread) {
  thread.futex->woken = true;
  machine.wake(thread);
}

/// The monotonic time at which a wait gives up. A failure is a negated errno.
Nanoseconds deadline_of(Context& context, bool is_absolute) {
  if (context.argument(3) == 0) return sys::forever;
  const Nanoseconds time = net::read_length(context.memory, context.argument(3));
  if (time < 0) return time;
  if (!is_absolute) return net::after(*context.call.started, time);
  if ((context.argument<int>(1) & FUTEX_CLOCK_REALTIME) == 0 || time == sys::forever) return time;
  sys::Clock& clock = context.host.clock();
  return std::max<Nanoseconds>(0, time - (clock.realtime() - clock.monotonic()));
}

Result wait_on_futex(Caller& caller, std::uint32_t bits, bool is_absolute) {
  std::optional<FutexWait>& wait = caller.thread.futex;
  if (wait && wait->woken) {
    wait.reset();
    return Result::of(0);
  }
  const Nanoseconds deadline = deadline_of(caller, is_absolute);
  if (deadline < 0) return Result::of(deadline);
  if (!wait) {
    const std::optional<std::uint32_t> value =
        caller.memory.load<std::uint32_t>(caller.argument(0));
    if (value != caller.argument<std::uint32_t>(2)) return Result::error(value ? EAGAIN : EFAULT);
    wait = {caller.argument(0), bits, (caller.argument<int>(1) & FUTEX_PRIVATE_FLAG) == 0,
            caller.machine.surroundings().calls};
  }
  if (caller.host.clock().monotonic() < deadline) return Result::blocked(deadline);
  wait.reset();
  return Result::error(ETIMEDOUT);
}

Result requeue_waiters(Caller& caller, bool compares, bool shared) {
  if (compares &&
      caller.memory.load<std::uint32_t>(caller.argument(0)) != caller.argument<std::uint32_t>(5)) {
    return Result::error(EAGAIN);
  }
  const int woken = wake_futex(caller, caller.argument(0), shared, caller.argument<int>(2));
  int moved = 0;
  for (Thread* thread : waiters_on(caller, caller.argument(0), ~0U)) {
    if (moved == caller.argument<int>(3)) break;
    thread->futex->address = caller.argument(4);
    ++moved;
  }
  return Result::of(woken + moved);
}

Result use_futex(Context& context) {
  Caller& caller = caller_of(context);
  const int operation = context.argument<int>(1) & FUTEX_CMD_MASK;
  const bool shared = (context.argument<int>(1) & FUTEX_PRIVATE_FLAG) == 0;
  const bool has_bits = operation == FUTEX_WAIT_BITSET || operation == FUTEX_WAKE_BITSET;
  const std::uint32_t bits = has_bits ? context.argument<std::uint32_t>(5) : ~0U;
  if (bits == 0 || context.argument(0) % sizeof(std::uint32_t) != 0) return Result::error(EINVAL);
  switch (operation) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET:
      return wait_on_futex(caller, bits, has_bits);
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
      return Result::of(wake_futex(caller, context.argument(0), shared,
                                   std::max(context.argument<int>(2), 1), bits));
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
      return requeue_waiters(caller, operation == FUTEX_CMP_REQUEUE, shared);
    default:
      return Result::not_modelled(fmt::format("futex with operation {}", operation));
  }
}

}  // namespace

int wake_futex(Caller& caller, Address address, bool shared, int count, std::uint32_t bits) {
  int woken = 0;
  for (Thread* thread : waiters_on(caller, address, bits)) {
    if (woken == count) break;
    wake_waiter(caller.machine, *thread);
    ++woken;
  }
  if (!shared) return woken;
  // We do not know which pages processes share. So all that wait at this place in any page wake,
  // which the users of futexes must allow for.
  constexpr Address page_size = 4096;
  for (Process& process : caller.machine.processes()) {
    for (Thread& thread : process.threads) {
      if (&process == &caller.own_process() || !is_waiting(thread) || !thread.futex->shared)
        continue;
      if (thread.futex->address % page_size != address % page_size) continue;
      wake_waiter(caller.machine, thread);
      ++woken;
    }
  }
  return std::min(woken, count);
}

void add_futex_call(sys::Table& table) { table.add(SYS_futex, use_futex); }

}  // namespace simcheck::detail::os
