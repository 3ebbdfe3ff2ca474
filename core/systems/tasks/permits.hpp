#pragma once

#include <cstddef>
#include <string>

#include <simcheck/core/systems/tasks/executor.hpp>

// The one way in which tasks wait for each other. Mutexes, semaphores, events, condition variables
// and channels are all made of it.
namespace simcheck::detail::tasks {

class Permits;

/// Takes a permit. Other tasks may go first, between the `co_await` and the first attempt.
class Acquire : public Operation, public Link<> {
 public:
  explicit Acquire(Permits& permits) : permits_(&permits) {}

  bool begin(SpawnedTask& task) override;
  bool attempt(SpawnedTask& task) override;
  bool abandon(SpawnedTask& task) override;
  [[nodiscard]] std::string awaited() const override;
  [[nodiscard]] std::uint64_t object() const override;

 protected:
  enum class Stage : std::uint8_t { arriving, queued, granted, waved_through };

  [[nodiscard]] Stage stage() const { return stage_; }
  [[nodiscard]] Permits& permits() const { return *permits_; }

  /// Starts over, for a permit of another kind.
  void redirect(Permits& permits);

 private:
  friend class Permits;

  Permits* permits_;
  SpawnedTask* task_ = nullptr;
  Stage stage_ = Stage::arriving;
};

/// A count of permits, and a queue for them. A permit goes straight to the task that has waited
/// longest, so none starves; if that task is cancelled, the permit goes on to the next.
class Permits {
 public:
  /// `kind` is what a task waits for, such as "mutex". Objects of one name count as one object in
  /// partial-order reduction, which is safe and only reduces less.
  Permits(const char* kind, Word name, std::size_t count)
      : kind_(kind), name_(name), count_(count) {}
  Permits(const Permits&) = delete;
  Permits& operator=(const Permits&) = delete;
  ~Permits();

  bool try_take();
  void give();

  /// Gives a permit only if a task is waiting for one.
  void give_if_wanted();

  /// The same, but the step chooses which of the waiting tasks gets it.
  void give_to_any();

  /// Lets every waiting task go on without a permit.
  void wave_through();

  /// While open, a task that finds no permit goes on without one.
  void set_open(bool open);
  [[nodiscard]] bool is_open() const;

  [[nodiscard]] Word name() const { return name_; }

 private:
  friend class Acquire;

  void release(Acquire& waiter, Acquire::Stage stage);

  const char* kind_;
  Word name_;
  std::size_t count_;
  bool open_ = false;
  List<Acquire> queue_;
  List<Acquire> visitors_;  // Not queued, but due to touch this object in their next step.
};

}  // namespace simcheck::detail::tasks
