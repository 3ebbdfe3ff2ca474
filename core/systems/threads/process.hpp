#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <simcheck/core/kernel/model/step.hpp>
#include <simcheck/core/systems/threads/options.hpp>

// Unmodified threads as a model.
//
// The program is compiled with the compiler's thread instrumentation, and linked with our own
// pthread, clock and allocator functions (interposers/). Outside a run those pass every call on.
// Within one, each thread is a fiber (machine/), and a call that other threads could notice is a
// *scheduling point*: the thread stops there, and the step ends. The `Runtime` keeps the threads,
// who is ready and the virtual clock. locks.hpp, lifetime.hpp and accesses.hpp give the calls their
// meaning, with the race detector and the heap of memory/. findings.hpp puts failures into words.
// When the run is over, a snapshot puts the program's global variables back.
//
// `Process` is all that a model sees of this. It has two actions:
//
//     run THREAD     the thread does what it stopped before, and goes on to its next point
//     wake THREAD    the clock moves to the earliest deadline, which is this thread's
namespace simcheck::detail::threads {

using Plan = ThreadOptions;

class Runtime;

/// Only one may have been started at a time. Destroying it wipes all that its threads allocated.
class Process {
 public:
  explicit Process(Plan plan);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Why a plan is impossible; empty if it is not.
  static std::string validate(const Plan& plan);

  /// Makes ready a thread `main`, which calls the function and then exits the process. A further
  /// call begins a new life: threads and global variables start afresh, and the heap stays.
  void start(std::function<void()> main, Step& step);

  void actions(Actions& enabled) const;
  [[nodiscard]] std::optional<Action> calm() const;
  [[nodiscard]] std::optional<Action> draw(Scheduler& scheduler) const;
  void apply(const Action& action, Step& step);
  void finish(Check& check) const;

  /// Whether this life is over, because it exited, crashed or was killed.
  [[nodiscard]] bool ended() const;
  /// In microseconds.
  [[nodiscard]] Instant now() const;
  [[nodiscard]] std::uint64_t max_steps() const { return 2 * std::uint64_t{plan_.max_steps}; }
  [[nodiscard]] std::uint64_t abstract_state() const;
  void verify() const;

 private:
  void take_turn(const Action& action, Step& step);

  Plan plan_;
  std::unique_ptr<Runtime> runtime_;
  std::size_t heaps_used_ = 0;
};

}  // namespace simcheck::detail::threads
