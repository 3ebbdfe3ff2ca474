#pragma once

#include <memory>
#include <vector>

#include <simcheck/core/kernel/base/word_map.hpp>
#include <simcheck/core/systems/scheduling/actor_scheduler.hpp>
#include <simcheck/core/systems/tasks/spawned_task.hpp>

namespace simcheck::detail::tasks {

/// Keeps a set of tasks and runs whichever it is told to. A derived class decides the order and
/// keeps the time.
///
/// A ready task stays ready until it takes a step, whatever the others do: even a cancelled one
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
  static SpawnedTask* running_task() { return active != nullptr ? active->running_ : nullptr; }

  /// Makes a task ready for its first step. A name that was used before gets a number: `worker.2`.
  void launch(std::shared_ptr<SpawnedTask> task, Word name);

  /// The same for a branch of `when_all` or `when_any`, which is named after its parent: `main/1`.
  void launch_branch(std::shared_ptr<SpawnedTask> task, const SpawnedTask& parent);

  void wake(SpawnedTask& task);
  void block(SpawnedTask& task);

  /// Wakes a task, whose next step will destroy all but its outermost `frames_to_keep` frames.
  void interrupt(SpawnedTask& task, std::uint32_t frames_to_keep);

  /// False if the timer would never expire, and so was not armed.
  virtual bool arm(Timer& timer, Ticks delay) = 0;
  virtual void disarm(Timer& timer) = 0;
  virtual Instant read_clock() = 0;

  /// The actor under which traces show a task.
  [[nodiscard]] virtual Word lane_of(const SpawnedTask& task) const { return task.name; }

  /// In order of birth.
  [[nodiscard]] const List<SpawnedTask, Living>& living() const { return living_; }

  /// Whether condition variables may wake a task spuriously, and may wake any of those that wait.
  [[nodiscard]] bool standard_conditions() const { return standard_conditions_; }

  /// Asserts that the list of living tasks and the indexes of ready ones agree.
  void verify() const;

 protected:
  void use_standard_conditions() { standard_conditions_ = true; }

  /// Keeps the starts, waits and ends of tasks out of traces, where they are not what is under
  /// test.
  void keep_quiet() { quiet_ = true; }

  /// Tasks are numbered from 1, which leaves 0 to the clock. Null if that task is not ready.
  [[nodiscard]] SpawnedTask* ready_task(scheduling::ActorNumber number) const {
    return ready_by_number_[number];
  }

  /// 0 if no task has had that name.
  [[nodiscard]] std::uint32_t number_of(Word name) const {
    const Name* const known = names_.find(name);
    return known != nullptr ? known->task : 0;
  }

  /// Knows which tasks have become ready or ceased to be.
  [[nodiscard]] scheduling::ActorFeed& feed() const { return feed_; }

  /// Runs a ready task until it next awaits an operation, or ends and is perhaps freed. True if it
  /// is still ready. Requires a current step, and a Scope.
  bool run(SpawnedTask& task);

  /// Destroys every frame once, newest first. What their destructors check or log goes nowhere. A
  /// derived class must call this while its `disarm` still works.
  void destroy_tasks();

  /// Fails the run if a task has thrown and no one has joined it since.
  void report_unclaimed_exceptions() const;

  /// Keeps a name from being given to a task.
  void reserve_name(Word name) { ++names_[name].uses; }

  /// In no meaningful order, so that one can be drawn in constant time.
  [[nodiscard]] const std::vector<SpawnedTask*>& ready() const { return ready_; }
  [[nodiscard]] SpawnedTask& longest_ready() const { return ready_in_order_.front(); }

 private:
  struct Name {
    std::uint32_t uses = 0;
    std::uint32_t task = 0;  // The number of the task that has it.
  };

  Word numbered_name(const std::string& stem, std::uint32_t first);
  void admit(std::shared_ptr<SpawnedTask> task, Word name);
  void make_ready(SpawnedTask& task);
  void make_unready(SpawnedTask& task);
  bool take_turn(SpawnedTask& task);
  [[nodiscard]] Trace* own_trace() const { return quiet_ ? nullptr : current_trace(); }
  void retire(SpawnedTask& task, SpawnedTask::State state);

  static inline constinit thread_local Executor* active = nullptr;

  List<SpawnedTask, Living> living_;
  List<SpawnedTask, Ready> ready_in_order_;
  std::vector<SpawnedTask*> ready_;
  std::vector<SpawnedTask*> ready_by_number_;
  mutable scheduling::ActorFeed feed_;
  SpawnedTask* running_ = nullptr;
  bool standard_conditions_ = false;
  bool quiet_ = false;
  base::WordMap<Name> names_;
  std::vector<std::shared_ptr<SpawnedTask>>
      throwers_;  // Those that still had a handle when they threw.
};

/// Asks a task to stop. One that has ended is left as it is.
void cancel(SpawnedTask& task);

/// Says that no one will ask for a task's result any more.
void detach(SpawnedTask& task);

}  // namespace simcheck::detail::tasks
