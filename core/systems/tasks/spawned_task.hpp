#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string>

#include <simcheck/core/kernel/model/step.hpp>
#include <simcheck/core/systems/tasks/list.hpp>
#include <simcheck/core/systems/tasks/task.hpp>

namespace simcheck::detail::tasks {

class Executor;

/// An awaitable that ends the task's step, and that may make it wait.
class Operation : public Awaitable {
 public:
  Operation() = default;
  Operation(Operation&&) = default;
  virtual ~Operation() = default;

  void suspend(Frame& frame);

  /// Called at the `co_await`. False if the task must wait at once, until something wakes it.
  virtual bool begin(SpawnedTask& /*task*/) { return true; }

  /// Called at each later step of the task. False if it must wait again.
  virtual bool attempt(SpawnedTask& /*task*/) { return true; }

  /// Called in place of `attempt` after a cancellation or a timeout, to give back whatever the task
  /// was handed. False if it must wait before its frames can be destroyed.
  virtual bool abandon(SpawnedTask& /*task*/) { return true; }

  /// A task whose `observer` this is has ended.
  virtual void notice_end(SpawnedTask& /*ended*/) {}

  /// What the task waits for, such as "mutex accounts".
  [[nodiscard]] virtual std::string awaited() const = 0;

  /// The object that the next attempt uses, for schedulers. Tasks may share anything between two
  /// operations, so those that name no object count as using the same one.
  [[nodiscard]] virtual std::uint64_t object() const { return 1; }

  /// The task that must move first, if that is known.
  [[nodiscard]] virtual const SpawnedTask* blocker() const { return nullptr; }

  /// Whether the task asked to wait for ever.
  [[nodiscard]] virtual bool endless() const { return false; }
};

/// A mutex, as its owner's task sees it.
struct Holding : Link<> {
  Word name;
};

struct Living;
struct Ready;

/// A spawned task: a name, and a stack of frames that takes steps. Its executor keeps it alive
/// until it ends, and its handle for as long as the result may be wanted.
struct SpawnedTask : Link<Living>, Link<Ready> {
  enum class State : std::uint8_t { unborn, living, ended, cancelled };
  static constexpr std::uint32_t every_frame = std::numeric_limits<std::uint32_t>::max();

  SpawnedTask() = default;
  SpawnedTask(const SpawnedTask&) = delete;
  SpawnedTask& operator=(const SpawnedTask&) = delete;
  ~SpawnedTask() {
    if (state == State::unborn && top != nullptr) discard(*top);
  }

  [[nodiscard]] bool living() const { return state == State::living; }
  [[nodiscard]] bool ready() const { return Link<Ready>::linked(); }
  [[nodiscard]] bool interrupted() const { return frames_to_keep != every_frame; }

  // For partial-order reduction, a task is two objects. Each of its steps reads the first, and
  // whatever wakes or cancels it writes that. Its last step writes the second.
  [[nodiscard]] std::uint64_t turn_object() const { return base::combine(name.key(), 1); }
  [[nodiscard]] std::uint64_t end_object() const { return base::combine(name.key(), 2); }

  Word name;
  Executor* executor = nullptr;
  Frame* top = nullptr;
  Operation* operation = nullptr;  // What the top frame awaits.
  Operation* observer = nullptr;   // What awaits this task's end.
  Slot* slot = nullptr;
  List<Holding> held;
  std::shared_ptr<SpawnedTask> self;

  std::uint32_t number = 0;  // In order of birth, from 1.
  std::uint32_t ready_index = 0;
  std::uint32_t ready_since = 0;               // A step's number.
  std::uint32_t frames_to_keep = every_frame;  // Its next step destroys the rest.
  State state = State::unborn;
  std::uint8_t spurious_wakeups = 0;
  bool retries = false;   // Its attempt has failed, but it stays ready for another.
  bool detached = false;  // No handle is left to ask for the result.
  bool claimed = false;   // The result has been taken, or is of no more interest.
};

template <class T>
struct SpawnedTaskOf : SpawnedTask {
  explicit SpawnedTaskOf(Task<T> task) {
    slot = &result;
    top = &task.release(result);
    top->task = this;
  }

  SlotOf<T> result;
};

/// Wakes a task, or cuts its work short, after a delay. It must not move once it is set.
class Timer {
 public:
  Timer() = default;
  Timer(Timer&& /*unset*/) noexcept {}
  ~Timer() { clear(); }

  /// On expiry, the task loses all but `frames_to_keep`. The longest delay never expires.
  void set(SpawnedTask& task, Ticks delay, std::uint32_t frames_to_keep = SpawnedTask::every_frame);
  void clear();
  [[nodiscard]] bool is_set() const { return task_ != nullptr; }
  [[nodiscard]] bool expired() const { return expired_; }

  // For the executor.
  void expire();
  [[nodiscard]] SpawnedTask& task() const { return *task_; }
  [[nodiscard]] std::uint32_t frames_to_keep() const { return frames_to_keep_; }
  std::size_t ticket = 0;  // The executor's own way to find this timer.

 private:
  SpawnedTask* task_ = nullptr;
  std::uint32_t frames_to_keep_ = 0;
  bool expired_ = false;
};

// Objects such as events are also used outside steps, as in a constructor. These then do nothing.

inline void note_read(std::uint64_t object) {
  if (model::CurrentStep::active != nullptr) model::CurrentStep::active->reads(object);
}

inline void note_write(std::uint64_t object) {
  if (model::CurrentStep::active != nullptr) model::CurrentStep::active->writes(object);
}

inline Trace* current_trace() {
  return model::CurrentStep::active != nullptr ? model::CurrentStep::active->trace() : nullptr;
}

/// Adds a line such as "locks accounts" to the trace, if there is one.
inline void narrate(const char* verb, Word object) {
  if (Trace* trace = current_trace()) [[unlikely]] {
    trace->log(fmt::format("{} {}", verb, object.text()));
  }
}

}  // namespace simcheck::detail::tasks
