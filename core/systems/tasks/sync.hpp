#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <simcheck/core/systems/tasks/permits.hpp>

// Mutexes, condition variables, semaphores and events. Each has a name for traces and reports, and
// serves waiting tasks in order of arrival. Awaiting one always lets other tasks go first.
namespace simcheck {

class Lock;
class Mutex;

namespace detail::tasks {

/// Takes a mutex, for `lock` if that is not null.
class Locking : public Acquire {
 public:
  Locking(Mutex& mutex, Lock* lock);

  bool attempt(SpawnedTask& task) override;
  [[nodiscard]] std::string awaited() const override;
  [[nodiscard]] const SpawnedTask* blocker() const override;
  void result() const {}

 protected:
  [[nodiscard]] Mutex& mutex() const { return *mutex_; }
  [[nodiscard]] Lock* lock() const { return lock_; }
  [[nodiscard]] bool at_mutex() const;
  void turn_to_mutex();

 private:
  Mutex* mutex_;
  Lock* lock_;
};

class ScopedLocking final : public Locking {
 public:
  explicit ScopedLocking(Mutex& mutex) : Locking(mutex, nullptr) {}
  Lock result();
};

/// Unlocks and queues for a notification in one step, and later locks again.
class ConditionWait final : public Locking {
 public:
  ConditionWait(Permits& notifications, Lock& lock);

  bool attempt(SpawnedTask& task) override;
  bool abandon(SpawnedTask& task) override;
};

/// An Acquire that tells the trace what it did.
class Passage final : public Acquire {
 public:
  Passage(Permits& permits, const char* verb) : Acquire(permits), verb_(verb) {}
  void result() const { narrate(verb_, permits().name()); }

 private:
  const char* verb_;
};

}  // namespace detail::tasks

/// Belongs to the task that locked it. It is a `lock-misuse` to lock it twice, to unlock it from
/// another task, and to end or to destroy it while it is held.
class Mutex {
 public:
  Mutex() : Mutex("mutex") {}
  explicit Mutex(Word name);
  Mutex(const Mutex&) = delete;
  Mutex& operator=(const Mutex&) = delete;
  ~Mutex();

  /// Gives a Lock, which unlocks even if the task throws or is cancelled.
  [[nodiscard]] detail::tasks::ScopedLocking scoped_lock() {
    return detail::tasks::ScopedLocking(*this);
  }

  [[nodiscard]] detail::tasks::Locking lock() { return {*this, nullptr}; }
  [[nodiscard]] bool try_lock();
  void unlock();

 private:
  friend class Lock;
  friend class detail::tasks::Locking;

  [[nodiscard]] const detail::tasks::SpawnedTask* owner() const;
  void give_to(detail::tasks::SpawnedTask& task, Lock* lock);

  detail::tasks::Permits permits_;
  detail::tasks::Holding holding_;  // In its owner's list while it is held.
  detail::tasks::SpawnedTask* owner_ = nullptr;
  Lock* lock_ = nullptr;    // The Lock that will unlock it, if one will.
  std::uint64_t span_ = 0;  // Of the present hold, in the trace.
};

/// Holds a mutex until it is destroyed, like `std::unique_lock`.
class [[nodiscard]] Lock {
 public:
  Lock(Lock&& other) noexcept;
  ~Lock();

  [[nodiscard]] detail::tasks::Locking lock() { return {*mutex_, this}; }
  void unlock() { mutex_->unlock(); }
  [[nodiscard]] bool owns_lock() const { return owns_; }

 private:
  friend class Mutex;
  friend class detail::tasks::ScopedLocking;
  friend class detail::tasks::ConditionWait;

  explicit Lock(Mutex& held);

  Mutex* mutex_;
  bool owns_ = true;
};

/// A notification that no task waits for is lost. One that a cancelled task was given goes on to
/// the next, so wait in a loop that tests the condition.
///
/// The task that has waited longest is woken first, and none wakes without a notification, unless
/// the program has `standard_condition_variables`.
class ConditionVariable {
 public:
  ConditionVariable() : ConditionVariable("condition") {}
  explicit ConditionVariable(Word name) : notifications_("condition", name, 0) {}

  /// Unlocks, waits for a notification and locks again. If cut short, it may leave `lock` unlocked.
  [[nodiscard]] detail::tasks::ConditionWait wait(Lock& lock) { return {notifications_, lock}; }

  /// The same, but false if `limit` passed first. Either way, `lock` is held again.
  Task<bool> wait_for(Lock& lock, Ticks limit);

  void notify_one();
  void notify_all();

 private:
  detail::tasks::Permits notifications_;
};

class Semaphore {
 public:
  explicit Semaphore(std::size_t permits) : Semaphore("semaphore", permits) {}
  Semaphore(Word name, std::size_t permits) : permits_("semaphore", name, permits) {}

  [[nodiscard]] detail::tasks::Passage acquire() { return {permits_, "acquires"}; }
  [[nodiscard]] bool try_acquire();
  void release();

 private:
  detail::tasks::Permits permits_;
};

/// A flag that tasks can wait for. It stays set until it is reset.
class EventFlag {
 public:
  EventFlag() : EventFlag("event") {}
  explicit EventFlag(Word name) : gate_("event", name, 0) {}

  [[nodiscard]] detail::tasks::Passage wait() { return {gate_, "passes"}; }
  void set();
  void reset();
  [[nodiscard]] bool is_set() const { return gate_.is_open(); }

 private:
  detail::tasks::Permits gate_;
};

}  // namespace simcheck
