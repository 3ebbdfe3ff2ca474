#pragma once

#include <sched.h>

#include <ctime>

namespace simcheck::detail::tracer {

/// Interrupts this thread's waits ten times a second for as long as it lives. That lets the tracer
/// notice a thread that spins, at no cost to the calls of those that do not.
class Ticker {
 public:
  Ticker();
  Ticker(const Ticker&) = delete;
  Ticker& operator=(const Ticker&) = delete;
  ~Ticker();

 private:
  timer_t timer_{};
};

/// Makes `rdtsc` and `cpuid` fault in this thread too, for as long as it lives. The kernel then has
/// no control registers to change between us and a tracee, which in a virtual machine took two
/// thirds of the time of each call. If our own code does fault, this ends early and the instruction
/// is tried again.
class SameTraps {
 public:
  SameTraps() { begin(); }
  SameTraps(const SameTraps&) = delete;
  SameTraps& operator=(const SameTraps&) = delete;
  ~SameTraps() { end(); }

  static void begin();
  /// Returns whether the traps were on.
  static bool end();
};

/// Keeps this thread, and the processes that it starts, on one core for as long as it lives. They
/// take turns anyway, and waking another core costs several times as much as the call itself.
class OneCore {
 public:
  OneCore();
  OneCore(const OneCore&) = delete;
  OneCore& operator=(const OneCore&) = delete;
  ~OneCore();

 private:
  cpu_set_t before_{};
  bool changed_ = false;
};

}  // namespace simcheck::detail::tracer
