#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/core/kernel/base/event_queue.hpp>
#include <simcheck/core/kernel/base/word_map.hpp>
#include <simcheck/core/kernel/model/step.hpp>
#include <simcheck/core/systems/scheduling/actor_scheduler.hpp>
#include <simcheck/core/systems/threads/memory/address_table.hpp>
#include <simcheck/core/systems/threads/memory/race_detector.hpp>
#include <simcheck/core/systems/threads/options.hpp>
#include <simcheck/core/systems/threads/thread.hpp>

namespace simcheck::detail::threads {

/// One life of a process: its threads, which of them are ready, and the clock.
///
/// A ready thread stays ready until it takes a step, even if that step will only find a mutex
/// taken. Partial-order reduction thus sees every conflict.
class Runtime {
 public:
  /// Schedulers know the clock as actor 0, and a thread by its index plus 1.
  static constexpr scheduling::ActorNumber clock_actor = 0;

  /// `options` must outlive the runtime.
  Runtime(const ThreadOptions& options, Nanoseconds now) : options_(&options), now_(now) {}

  // For the harness.

  /// Takes one step of a ready thread.
  void run(Thread& thread, Step& step);
  /// Takes one step of the clock, which requires `clock_can_move()`.
  void move_clock(Step& step);

  [[nodiscard]] bool over() const { return over_; }
  [[nodiscard]] const std::vector<Thread*>& ready() const { return ready_; }
  [[nodiscard]] Thread& longest_ready() const { return ready_in_order_.front(); }
  [[nodiscard]] bool clock_can_move() const;
  [[nodiscard]] bool clock_is_due() const { return !alarms_.empty() && next_deadline() <= now_; }
  [[nodiscard]] Thread& next_sleeper() const { return *alarms_.top().thread; }

  /// The thread that took the last step, if to stop it now would be a preemption.
  [[nodiscard]] Thread* running_on() const;

  /// Whether the steps that the search may order freely are used up.
  [[nodiscard]] bool must_be_fair() const { return steps_ >= options_->max_steps; }

  [[nodiscard]] Thread* thread_named(Word name) const;
  [[nodiscard]] const std::vector<std::unique_ptr<Thread>>& threads() const { return threads_; }
  [[nodiscard]] std::size_t living() const { return living_; }

  /// Where a thread stands. Only the harness may ask this of another thread than its own.
  static machine::Stack stack_of(Thread& thread);

  /// Asserts that the threads' states agree with the lists of them.
  void verify() const;

  // For the running thread.

  /// Ends the step, if it is time to, and returns when the thread may go on with the operation.
  void point(Thread& thread, const Operation& operation, std::int64_t weight = 1);
  /// Returns once `wake` has been called for the thread, or false at the deadline.
  bool block(Thread& thread, const Wait& wait);
  void wake(Thread& thread);
  /// Each reading moves the clock a little, so that a loop which waits for a time ends.
  Nanoseconds read_clock(Thread& thread);

  /// Something has changed that a spinning thread may be waiting for.
  void note_progress() { ++progress_; }

  /// A new thread, which will call `entry` with itself.
  Thread& add_thread(Word name, void (*entry)(void*));
  /// The first thing that a new thread does.
  void enter(Thread& thread);
  [[noreturn]] void end_thread(Thread& thread);
  [[noreturn]] void end_process(Thread& thread);

  SyncObject& object_at(Address address, const char* kind);

  [[nodiscard]] Step& step() const { return *step_; }
  [[nodiscard]] const ThreadOptions& options() const { return *options_; }
  [[nodiscard]] Nanoseconds now() const { return now_; }

  // State that other parts of this module keep for one life.
  std::function<void()> main;
  mutable scheduling::ActorFeed feed;
  memory::RaceDetector races;
  std::vector<Cleanup> exit_handlers;
  std::vector<void (*)(void*)> key_destructors;  // Of the keys that were made in this life.
  std::vector<const char*> labelled_kinds;       // One entry for each object that has been shown.
  Random entropy;

 private:
  /// Ties go by name and not by age, so that steps which set alarms commute.
  struct Alarm {
    Nanoseconds deadline;
    Thread* thread;

    bool operator<(const Alarm& other) const {
      return deadline != other.deadline ? deadline < other.deadline
                                        : thread->name.key() < other.thread->name.key();
    }
  };

  [[nodiscard]] Nanoseconds next_deadline() const { return alarms_.top().deadline; }
  void begin_step(Step& step);
  void end_step();
  void make_ready(Thread& thread);
  void make_unready(Thread& thread, Thread::State state);
  void suspend(Thread& thread);
  bool passes_while_spinning(Thread& thread, std::int64_t weight);
  bool sleeps_alone(const Wait& wait);
  void release_parked(std::int64_t free_points);

  const ThreadOptions* options_;
  Step* step_ = nullptr;
  std::uint64_t steps_ = 0;
  bool over_ = false;

  std::vector<std::unique_ptr<Thread>> threads_;
  base::WordMap<Thread*> names_;
  std::size_t living_ = 0;
  std::vector<Thread*> ready_;  // In no meaningful order, so that one can be drawn at once.
  ThreadList ready_in_order_;
  Thread* last_ = nullptr;        // The thread that took the last step.
  std::uint32_t streak_ = 0;      // Its steps in a row.
  std::int64_t points_left_ = 0;  // In this step's time slice.

  ThreadList parked_;  // Spinning threads, which need not run until there is progress.
  std::uint64_t progress_ = 1;
  std::uint64_t progress_before_step_ = 1;
  int idle_rounds_ = 0;  // How often they were let go on since then, as no other thread could.

  Nanoseconds now_;
  Nanoseconds held_up_ = 0;  // How far the clock has moved while some thread was ready.
  base::EventQueue<Alarm> alarms_;

  memory::AddressTable<std::unique_ptr<SyncObject>> objects_;
  std::uint32_t object_count_ = 0;
  memory::AddressTable<std::uint32_t> places_;  // By site.
  std::uint32_t place_count_ = 0;
};

}  // namespace simcheck::detail::threads
