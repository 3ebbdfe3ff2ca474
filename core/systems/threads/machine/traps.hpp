#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>

#include <simcheck/core/systems/threads/machine/layout.hpp>

// The two ways in which a step fails to come back by itself: it crashes, or it blocks in the
// kernel. Either becomes a call on the fiber that it happened to.
namespace simcheck::detail::threads::machine {

/// Each returns only if this thread is no fiber of a run.
struct TrapHandlers {
  void (*crashed)(int signal, Address instruction, Address touched);
  void (*blocked)(Address instruction);
};

/// Takes over the fatal signals and starts the watchdog, unless this process has already.
/// A signal that no handler claims goes on to whoever had it before.
void set_traps(TrapHandlers handlers);

/// Lets this kernel thread handle the overflow of a stack.
void use_spare_stack_for_signals();

/// What the watchdog looks at.
struct WatchedStep {
  std::atomic<std::uint64_t> number = 0;
  std::atomic<pid_t> kernel_thread = 0;  // 0 between steps.

  void begin(pid_t thread) {
    number.store(number.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    kernel_thread.store(thread, std::memory_order_relaxed);
  }
  void end() { kernel_thread.store(0, std::memory_order_relaxed); }
};

inline constinit WatchedStep watched_step;

}  // namespace simcheck::detail::threads::machine
