#pragma once

#include <memory>
#include <vector>

#include <simcheck/core/kernel/base/word_map.hpp>
#include <simcheck/core/systems/tasks/fiber.hpp>

namespace simcheck::detail::tasks {

/// Keeps a set of fibers and runs whichever it is told to. A derived class decides the order and
/// keeps the time.
///
/// A ready fiber stays ready until it takes a step, whatever the others do: even a cancelled one
/// destroys its frames in a step of its own. Partial-order reduction thus sees every race.
class Executor {
 public:
  /// Makes an executor the current one for as long as it lives.
  class Scope {
   public:
    explicit Scope(Executor& executor) : outer_(std::exchange(active, &executor)) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { active = outer_; }

   private:
    Executor* outer_;
  };

  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  /// Throws std::logic_error outside a run, saying that `what` needs one.
  static Executor& current(const char* what);

  /// Null between the steps of tasks.
  static Fiber* running_fiber() { return active != nullptr ? active->running_ : nullptr; }

  /// Makes a fiber ready for its first step. A name that was used before gets a number: `worker.2`.
  void launch(std::shared_ptr<Fiber> fiber, Word name);

  /// The same for a branch of `when_all` or `when_any`, which is named after its parent: `main/1`.
  void launch_branch(std::shared_ptr<Fiber> fiber, const Fiber& parent);

  void wake(Fiber& fiber);
  void block(Fiber& fiber);

  /// Wakes a fiber, whose next step will destroy all but its outermost `frames_to_keep` frames.
  void interrupt(Fiber& fiber, std::uint32_t frames_to_keep);

  /// False if the timer would never expire, and so was not armed.
  virtual bool arm(Timer& timer, Ticks delay) = 0;
  virtual void disarm(Timer& timer) = 0;
  virtual Instant read_clock() = 0;

  /// The actor under which traces show a fiber.
  [[nodiscard]] virtual Word lane_of(const Fiber& fiber) const { return fiber.name; }

  /// In order of birth.
  [[nodiscard]] const List<Fiber, Living>& living() const { return living_; }

 protected:
  /// Runs a ready fiber until it next awaits an operation, or ends and is perhaps freed. True if it
  /// is still ready. Requires a current step, and a Scope.
  bool run(Fiber& fiber);

  /// Destroys every frame once, newest first. What their destructors check or log goes nowhere. A
  /// derived class must call this while its `disarm` still works.
  void destroy_fibers();

  /// Fails the run if a task has thrown and no one has joined it since.
  void report_unclaimed_exceptions() const;

  /// Keeps a name from being given to a task.
  void reserve_name(Word name) { ++name_uses_[name]; }

  /// In no meaningful order, so that one can be drawn in constant time.
  [[nodiscard]] const std::vector<Fiber*>& ready() const { return ready_; }
  [[nodiscard]] Fiber& longest_ready() const { return ready_in_order_.front(); }

 private:
  Word numbered_name(const std::string& stem, std::uint32_t first);
  void admit(std::shared_ptr<Fiber> fiber, Word name);
  void make_ready(Fiber& fiber);
  void make_unready(Fiber& fiber);
  bool take_turn(Fiber& fiber);
  void retire(Fiber& fiber, Fiber::State state);

  static inline constinit thread_local Executor* active = nullptr;

  List<Fiber, Living> living_;
  List<Fiber, Ready> ready_in_order_;
  std::vector<Fiber*> ready_;
  Fiber* running_ = nullptr;
  base::WordMap<std::uint32_t> name_uses_;
  std::vector<std::shared_ptr<Fiber>> throwers_;  // Those that still had a handle when they threw.
};

/// Asks a fiber to stop. One that has ended is left as it is.
void cancel(Fiber& fiber);

/// Says that no one will ask for a fiber's result any more.
void detach(Fiber& fiber);

}  // namespace simcheck::detail::tasks
