#pragma once

#include <array>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include <simcheck/core/kernel/base/harness_scope.hpp>
#include <simcheck/core/kernel/base/word.hpp>
#include <simcheck/core/systems/tasks/list.hpp>
#include <simcheck/core/systems/threads/machine/fiber.hpp>
#include <simcheck/core/systems/threads/memory/call_stack.hpp>
#include <simcheck/core/systems/threads/memory/vector_clock.hpp>
#include <simcheck/core/systems/threads/spin_detector.hpp>

namespace simcheck::detail::threads {

using machine::Address;
using machine::address_of;

/// Virtual time, in nanoseconds since the start of the run.
using Nanoseconds = std::int64_t;
inline constexpr Nanoseconds never = std::numeric_limits<Nanoseconds>::max();

class Runtime;
struct Thread;

/// A thread is in the list of ready ones, of parked ones or of an object's waiters, or in none.
using ThreadList = tasks::List<Thread>;

/// What is known of a mutex, condition variable, atomic variable or the like. It is found by its
/// address, and is made when that is first used in a run.
struct SyncObject {
  Address address = 0;
  std::uint32_t number = 0;  // In order of first use, from 1.
  const char* kind = "";     // Such as "mutex".

  ThreadList waiters;
  Thread* owner = nullptr;
  std::uint32_t count = 0;  // Of a mutex's holds, a lock's readers or a barrier's arrivals.
  std::uint32_t label = 0;  // Its number among those of its kind in the trace; 0 until it is shown.
  bool is_constant = false;  // The guard of a static variable that has been initialised.
  std::uint64_t span = 0;    // Of the present hold, in the trace.

  memory::VectorClock clock;  // What happens before the next acquisition.
  memory::VectorClock readers_clock;
};

/// What a thread stops before.
struct Operation {
  enum class Kind : std::uint8_t { read, write, yield, exit };

  const char* verb = "starts";
  SyncObject* object = nullptr;
  Kind kind = Kind::write;
};

/// What a blocked thread waits for.
struct Wait {
  SyncObject* object = nullptr;
  Thread* thread = nullptr;  // For a join. With neither, it sleeps.
  Nanoseconds deadline = never;
  bool can_be_cancelled = false;
};

/// A function to call when a thread or the process ends.
struct Cleanup {
  void (*function)(void*);
  void* argument;
};

struct Thread : tasks::Link<> {
  enum class State : std::uint8_t { ready, blocked, parked, ended };

  [[nodiscard]] bool is_ready() const { return state == State::ready; }

  Runtime* runtime = nullptr;
  machine::Fiber* fiber = nullptr;
  Word name;
  std::uint16_t index = 0;  // In order of creation; `main` has 0.
  State state = State::blocked;
  bool started = false;
  std::uint32_t ready_index = 0;

  // Where it stands.
  Operation next;
  std::uint32_t place = 0;  // Of `next` in the code, numbered in order of first use in the run.
  Wait wait;
  Address caller = 0;  // The return address of its latest call to an interposer.
  std::size_t alarm_position = 0;
  bool timed_out = false;
  machine::Stack* wanted_stack = nullptr;  // Resumed with this set, it only fills that in.

  // What keeps its loops finite.
  SpinDetector spin;
  std::uint32_t locks_held = 0;
  std::uint32_t spurious_wakeups = 0;
  std::uint32_t spurious_failures = 0;

  // For the race detector.
  memory::CallStack calls;
  memory::VectorClock clock;
  memory::VectorClock at_release_fence;   // What its relaxed stores publish.
  memory::VectorClock for_acquire_fence;  // What its relaxed loads have seen.

  // Its life as a pthread.
  void* (*function)(void*) = nullptr;
  void* argument = nullptr;
  void* result = nullptr;
  Thread* joiner = nullptr;
  std::uint32_t children = 0;
  bool detached = false;
  bool cancel_requested = false;
  bool cancel_enabled = true;
  bool cancels_anywhere = false;
  bool woken_to_cancel = false;
  std::vector<Cleanup> destructors;  // Of `thread_local` variables.
  std::vector<void*> specific;       // By key.
  sigset_t signal_mask = {};
};

/// The thread that this fiber runs; null on any real thread.
inline constinit thread_local Thread* own_thread = nullptr;

/// Opened first in every interposer. It is true if the caller is code under test on a thread of a
/// run. Otherwise the call must be passed on.
class Entry {
 public:
  [[gnu::always_inline]] explicit Entry(const void* return_address)
      : thread_(base::in_code_under_test ? own_thread : nullptr) {
    if (thread_ == nullptr) return;
    base::in_code_under_test = false;
    asm volatile("" ::: "memory");
    thread_->caller = reinterpret_cast<Address>(return_address);
  }
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;
  [[gnu::always_inline]] ~Entry() {
    asm volatile("" ::: "memory");
    if (thread_ != nullptr) base::in_code_under_test = true;
  }

  [[gnu::always_inline]] explicit operator bool() const { return thread_ != nullptr; }
  [[gnu::always_inline]] Thread& operator*() const { return *thread_; }
  [[gnu::always_inline]] Thread* operator->() const { return thread_; }

 private:
  Thread* thread_;
};

/// The opposite of a HarnessScope, for calling back into the code under test.
class UserScope {
 public:
  [[gnu::always_inline]] explicit UserScope(Thread& thread)
      : thread_(&thread), caller_(thread.caller) {
    asm volatile("" ::: "memory");
    base::in_code_under_test = true;
  }
  UserScope(const UserScope&) = delete;
  UserScope& operator=(const UserScope&) = delete;
  [[gnu::always_inline]] ~UserScope() {
    base::in_code_under_test = false;
    asm volatile("" ::: "memory");
    thread_->caller = caller_;
  }

 private:
  Thread* thread_;
  Address caller_;
};

}  // namespace simcheck::detail::threads
