#pragma once

#include <array>
#include <csignal>
#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/core/kernel/base/random.hpp>
#include <simcheck/core/systems/linux/linux.hpp>
#include <simcheck/core/systems/programs/tracer/tracee.hpp>

namespace simcheck::detail::os {

using sys::Address;
using sys::Context;
using sys::Nanoseconds;
using sys::Result;

class Machine;
struct Process;

/// The kernel's `struct sigaction`.
struct SignalAction {
  static constexpr Address by_default = 0;
  static constexpr Address ignore = 1;

  Address handler = by_default;
  std::uint64_t flags = 0;
  Address restorer = 0;
  std::uint64_t mask = 0;
};

constexpr std::uint64_t bit_of(int signal) { return std::uint64_t{1} << (signal - 1); }

struct FutexWait {
  Address address = 0;
  std::uint32_t bits = 0;
  bool shared = false;
  std::uint64_t ticket = 0;  // Those who came first are woken first.
  bool woken = false;
};

struct Thread {
  enum class State : std::uint8_t {
    ready,    // It is in the run queue, or running.
    blocked,  // Its call is tried again when something changes, or at `wake_at`.
    delayed,  // It goes on at `wake_at`, whatever happens meanwhile.
    ended,
  };

  int id = 0;
  Process* process = nullptr;
  tracer::Tracee tracee;

  State state = State::ready;
  std::optional<sys::Call> call = {};  // The one that it has made, until that returns.
  Nanoseconds wake_at = sys::forever;  // On the node's monotonic clock.
  std::optional<FutexWait> futex = {};
  Address clear_at_exit = 0;

  std::vector<siginfo_t> signals = {};
  std::optional<std::uint64_t> usual_mask = {};  // While a call such as `ppoll` has replaced it.

  // Since it last blocked.
  std::uint32_t effort = 0;
  std::optional<Nanoseconds> busy_since = {};
};

struct Process : sys::Process {
  static constexpr int init_id = 1;

  explicit Process(const sys::Process& inherited) : sys::Process(inherited) {}

  [[nodiscard]] bool has_ended() const { return status.has_value(); }

  int parent = init_id;
  int group = 0;
  int session = 0;
  std::string executable;  // Its path as the process sees it.
  std::string command;     // The plan's, if the process was started for one.

  std::list<Thread> threads;  // The first stays here until the process ends, as in the kernel.
  std::optional<int> status;  // As `wait` gives it.
  bool reaped = false;
  bool stopped = false;       // By SIGSTOP.
  bool holds_parent = false;  // It came from `vfork`, and has yet to `exec` or end.

  std::array<SignalAction, NSIG> actions = {};
  std::vector<siginfo_t> signals;
  Nanoseconds alarm_at = sys::forever;
  Nanoseconds alarm_interval = 0;

  Random entropy;
};

/// The context of a call that a traced thread makes. Every handler in this folder gets one.
struct Caller : Context {
  Machine& machine;
  Thread& thread;

  [[nodiscard]] Process& own_process() const { return *thread.process; }
};

inline Caller& caller_of(Context& context) { return static_cast<Caller&>(context); }

/// Such as "exited with status 3" or "was killed by SIGSEGV", for a status as `wait` gives it.
std::string describe_status(int status);

}  // namespace simcheck::detail::os
