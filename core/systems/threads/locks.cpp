#include <fmt/format.h>

#include <cerrno>

#include <simcheck/core/systems/threads/accesses.hpp>
#include <simcheck/core/systems/threads/findings.hpp>
#include <simcheck/core/systems/threads/lifetime.hpp>
#include <simcheck/core/systems/threads/locks.hpp>
#include <simcheck/core/systems/threads/machine/modules.hpp>
#include <simcheck/core/systems/threads/runtime.hpp>

namespace simcheck::detail::threads {
namespace {

void tell(Thread& thread, const char* verb, SyncObject* object) {
  // A thread that spins on would fill the trace with the same lines.
  if (thread.runtime->step().trace() != nullptr && thread.spin.free_points <= 0) [[unlikely]] {
    narrate(thread, verb, object);
  }
}

void wake_all(Runtime& runtime, SyncObject& object) {
  while (!object.waiters.empty()) runtime.wake(object.waiters.front());
}

/// The step chooses which. There must be one.
void wake_any(Runtime& runtime, SyncObject& object) {
  // Among more waiters, a choice from the oldest few keeps the cost of a step flat.
  constexpr std::size_t most_considered = 128;
  std::size_t count = 0;
  for (auto waiter = object.waiters.begin();
       waiter != object.waiters.end() && count < most_considered; ++waiter) {
    ++count;
  }
  auto chosen = object.waiters.begin();
  for (auto skip = count > 1 ? runtime.step().one_of("waiter", count) : 0; skip > 0; --skip) {
    ++chosen;
  }
  runtime.wake(*chosen);
}

/// Waits until `is_free`, and returns 0, EBUSY or ETIMEDOUT. A thread that is woken only tries
/// again, so one that arrives in the meantime may go first.
template <class IsFree>
int await(Thread& thread, SyncObject& object, Nanoseconds deadline, const IsFree& is_free,
          bool can_be_cancelled = false) {
  while (!is_free()) {
    if (deadline == at_once) {
      tell(thread, "fails to take", &object);
      return EBUSY;
    }
    if (can_be_cancelled) exit_if_cancelled(thread);
    const bool woken =
        thread.runtime->block(thread, {&object, nullptr, deadline, can_be_cancelled});
    reach_again(thread, object);
    if (!woken) {
      tell(thread, "times out on", &object);
      return ETIMEDOUT;
    }
  }
  return 0;
}

void take(Thread& thread, SyncObject& lock) {
  Runtime& runtime = *thread.runtime;
  lock.owner = &thread;
  ++thread.locks_held;
  acquire(thread, lock.clock);
  // The writes of a prebuilt library are not seen, so its critical sections must count as progress.
  if (!machine::known_code.program.contains(thread.caller)) runtime.note_progress();
  if (Trace* trace = runtime.step().trace(); trace != nullptr && thread.spin.free_points <= 0) {
    narrate(thread, "locks", &lock);
    lock.span = base::combine(lock.number, runtime.step().number());
    trace->begin(lock.span, thread.name,
                 "hold of " + name_of(runtime, lock) + machine::place_of(Runtime::stack_of(thread)),
                 SpanStyle::hold);
  }
}

void give_up(Thread& thread, SyncObject& lock) {
  lock.owner = nullptr;
  --thread.locks_held;
  release(thread, lock.clock);
  if (lock.span != 0) [[unlikely]] {
    narrate(thread, "unlocks", &lock);
    thread.runtime->step().trace()->end(std::exchange(lock.span, 0));
  }
}

/// Threads may arrive in any order, so waking the oldest loses no behaviour.
void release_mutex(Thread& thread, SyncObject& mutex) {
  give_up(thread, mutex);
  if (!mutex.waiters.empty()) thread.runtime->wake(mutex.waiters.front());
}

[[noreturn]] void report_unheld(Thread& thread, const char* verb, SyncObject& lock) {
  report_misuse(thread, "unheld",
                fmt::format("{} {}, which {} holds", verb, name_of(*thread.runtime, lock),
                            lock.owner != nullptr ? lock.owner->name.text() : "no thread"));
}

MutexKind live_kind(Thread& thread, MutexRef mutex, SyncObject& object) {
  const MutexKind kind = mutex.kind_at(mutex.address);
  if (kind == MutexKind::destroyed) {
    report_misuse(
        thread, "destroyed",
        fmt::format("uses {}, which has been destroyed", name_of(*thread.runtime, object)));
  }
  return kind;
}

/// Waking at once stands for waking at any time, since the thread's next step can come at any time.
bool wakes_spuriously(Thread& thread, SyncObject& object) {
  Runtime& runtime = *thread.runtime;
  if (thread.spurious_wakeups == runtime.options().spurious || runtime.must_be_fair() ||
      !runtime.step().fault("spurious-wakeup")) {
    return false;
  }
  ++thread.spurious_wakeups;
  tell(thread, "wakes spuriously from", &object);
  return true;
}

}  // namespace

int lock_mutex(Thread& thread, MutexRef mutex, Nanoseconds deadline) {
  SyncObject& object = reach(thread, mutex.address, "mutex", "locks");
  const MutexKind kind = live_kind(thread, mutex, object);
  if (object.owner == &thread && kind == MutexKind::recursive) {
    ++object.count;
    return 0;
  }
  if (object.owner == &thread && kind == MutexKind::error_checking && deadline != at_once) {
    return EDEADLK;
  }
  const int error = await(thread, object, deadline, [&] { return object.owner == nullptr; });
  if (error != 0) return error;
  object.count = 1;
  take(thread, object);
  return 0;
}

int unlock_mutex(Thread& thread, MutexRef mutex) {
  SyncObject& object = reach(thread, mutex.address, "mutex", "unlocks");
  const MutexKind kind = live_kind(thread, mutex, object);
  if (object.owner != &thread) {
    if (kind != MutexKind::normal) return EPERM;
    report_unheld(thread, "unlocks", object);
  }
  if (--object.count == 0) release_mutex(thread, object);
  return 0;
}

int destroy_mutex(Thread& thread, MutexRef mutex) {
  const SyncObject& object = reach(thread, mutex.address, "mutex", "destroys");
  return object.owner != nullptr || !object.waiters.empty() ? EBUSY : 0;
}

void forget_object(Thread& thread, const volatile void* address) {
  SyncObject& object = thread.runtime->object_at(address_of(address), "mutex");
  if (object.owner != nullptr) --object.owner->locks_held;
  object.owner = nullptr;
  object.count = 0;
}

int wait_on_condition(Thread& thread, const void* condition, MutexRef mutex, Nanoseconds deadline) {
  Runtime& runtime = *thread.runtime;
  SyncObject& object = reach(thread, condition, "condition", "waits for");
  SyncObject& lock = runtime.object_at(address_of(mutex.address), "mutex");
  reach_again(thread, lock);
  if (lock.owner != &thread) {
    if (live_kind(thread, mutex, lock) != MutexKind::normal) return EPERM;
    report_unheld(thread, "waits for a condition with", lock);
  }
  exit_if_cancelled(thread);
  const std::uint32_t holds = lock.count;
  release_mutex(thread, lock);

  bool woken = true;
  if (deadline > runtime.now() && !wakes_spuriously(thread, object)) {
    woken = runtime.block(thread, {&object, nullptr, deadline, true});
    thread.next = {"locks", &lock};
  } else {
    woken = deadline > runtime.now();
    runtime.point(thread, {"locks", &lock});
  }
  if (!woken) tell(thread, "times out on", &object);
  reach_again(thread, lock);
  await(thread, lock, never, [&] { return lock.owner == nullptr; });
  lock.count = holds;
  take(thread, lock);
  if (thread.woken_to_cancel) exit_if_cancelled(thread);
  return woken ? 0 : ETIMEDOUT;
}

void notify_condition(Thread& thread, const void* condition, bool all) {
  const char* const verb = all ? "notifies all of" : "notifies";
  SyncObject& object = reach(thread, condition, "condition", verb);
  tell(thread, verb, &object);
  if (object.waiters.empty()) return;
  thread.runtime->note_progress();
  (all ? wake_all : wake_any)(*thread.runtime, object);
}

void destroy_condition(Thread& thread, const void* condition) {
  SyncObject& object = reach(thread, condition, "condition", "destroys");
  if (object.waiters.empty()) return;
  report_misuse(thread, "destroyed",
                fmt::format("destroys {} while {} waits for it", name_of(*thread.runtime, object),
                            object.waiters.front().name.text()));
}

int lock_for_reading(Thread& thread, const void* lock, Nanoseconds deadline) {
  SyncObject& object = reach(thread, lock, "shared mutex", "shares");
  if (object.owner == &thread && deadline != at_once) return EDEADLK;
  const int error = await(thread, object, deadline, [&] { return object.owner == nullptr; });
  if (error != 0) return error;
  ++object.count;
  ++thread.locks_held;
  acquire(thread, object.clock);
  tell(thread, "shares", &object);
  return 0;
}

int lock_for_writing(Thread& thread, const void* lock, Nanoseconds deadline) {
  SyncObject& object = reach(thread, lock, "shared mutex", "locks");
  if (object.owner == &thread && deadline != at_once) return EDEADLK;
  const int error =
      await(thread, object, deadline, [&] { return object.owner == nullptr && object.count == 0; });
  if (error != 0) return error;
  acquire(thread, object.readers_clock);
  take(thread, object);
  return 0;
}

int unlock_read_write(Thread& thread, const void* lock) {
  SyncObject& object = reach(thread, lock, "shared mutex", "unlocks");
  if (object.owner == &thread) {
    give_up(thread, object);
  } else if (object.count > 0 && thread.locks_held > 0) {
    --object.count;
    --thread.locks_held;
    release(thread, object.readers_clock);
    tell(thread, "stops sharing", &object);
  } else {
    report_unheld(thread, "unlocks", object);
  }
  if (object.count == 0) wake_all(*thread.runtime, object);
  return 0;
}

int acquire_semaphore(Thread& thread, unsigned* permits, Nanoseconds deadline) {
  SyncObject& object = reach(thread, permits, "semaphore", "acquires");
  const int error = await(thread, object, deadline, [&] { return *permits > 0; }, true);
  if (error != 0) return error;
  --*permits;
  acquire(thread, object.clock);
  thread.runtime->note_progress();
  tell(thread, "acquires", &object);
  return 0;
}

void release_semaphore(Thread& thread, unsigned* permits) {
  SyncObject& object = reach(thread, permits, "semaphore", "releases");
  ++*permits;
  release(thread, object.clock);
  thread.runtime->note_progress();
  tell(thread, "releases", &object);
  if (!object.waiters.empty()) wake_any(*thread.runtime, object);
}

bool wait_at_barrier(Thread& thread, const void* barrier, unsigned parties) {
  Runtime& runtime = *thread.runtime;
  SyncObject& object = reach(thread, barrier, "barrier", "arrives at");
  tell(thread, "arrives at", &object);
  release(thread, object.clock);
  runtime.note_progress();
  if (++object.count < parties) {
    runtime.block(thread, {&object});
    return false;
  }
  // The waiters acquire now, since by their next steps the clock may hold the next round.
  for (Thread& waiter : object.waiters) acquire(waiter, object.clock);
  acquire(thread, object.clock);
  object.count = 0;
  wake_all(runtime, object);
  return true;
}

bool begin_initialising(Thread& thread, const void* flag, bool (*is_done)(const void* flag)) {
  SyncObject& object = thread.runtime->object_at(address_of(flag), "initialisation");
  // Once it is done, the order of the threads that pass it makes no difference.
  if (!is_done(flag)) {
    object.is_constant = false;
    reach(thread, flag, "initialisation", "begins");
    await(thread, object, never, [&] { return object.owner == nullptr; });
  }
  thread.runtime->step().reads(object.address);
  acquire(thread, object.clock);
  if (is_done(flag)) return false;
  object.owner = &thread;
  tell(thread, "begins", &object);
  return true;
}

void end_initialising(Thread& thread, const void* flag, bool succeeded) {
  Runtime& runtime = *thread.runtime;
  SyncObject& object = runtime.object_at(address_of(flag), "initialisation");
  runtime.step().writes(object.address);
  object.owner = nullptr;
  // Memory on a stack will be used again for something else.
  object.is_constant = succeeded && !machine::stacks.contains(object.address);
  release(thread, object.clock);
  runtime.note_progress();
  wake_all(runtime, object);
}

int wait_on_futex(Thread& thread, const std::uint32_t* word, std::uint32_t expected,
                  Nanoseconds deadline) {
  SyncObject& object = reach(thread, word, "atomic", "waits for");
  if (*word != expected) return EAGAIN;
  if (wakes_spuriously(thread, object)) return 0;
  return thread.runtime->block(thread, {&object, nullptr, deadline}) ? 0 : ETIMEDOUT;
}

int wake_futex(Thread& thread, const std::uint32_t* word, int most) {
  // The kernel only uses the address as a name, so the memory may have been freed.
  Runtime& runtime = *thread.runtime;
  SyncObject& object = runtime.object_at(address_of(word), "atomic");
  runtime.point(thread, {"notifies", &object});
  runtime.step().writes(object.address);
  tell(thread, "notifies", &object);
  // A prebuilt library's store to the word was not seen, and may have been a release.
  if (!machine::known_code.program.contains(thread.caller)) release(thread, object.clock);
  int woken = 0;
  for (; woken < most && !object.waiters.empty(); ++woken) {
    runtime.note_progress();
    if (most == 1) {
      wake_any(runtime, object);
    } else {
      runtime.wake(object.waiters.front());
    }
  }
  return woken;
}

void sleep_until(Thread& thread, Nanoseconds deadline) {
  exit_if_cancelled(thread);
  if (deadline <= thread.runtime->now()) {
    yield(thread);
    return;
  }
  thread.next = {"goes on"};
  thread.runtime->block(thread, {nullptr, nullptr, deadline, true});
  exit_if_cancelled(thread);
}

void yield(Thread& thread) {
  tell(thread, "yields", nullptr);
  thread.runtime->point(thread, {"goes on", nullptr, Operation::Kind::yield});
}

}  // namespace simcheck::detail::threads
