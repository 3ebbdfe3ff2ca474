#include <stdexcept>

#include <simcheck/core/systems/tasks/findings.hpp>
#include <simcheck/core/systems/tasks/sync.hpp>
#include <simcheck/core/systems/tasks/timing.hpp>

namespace simcheck {
namespace detail::tasks {

namespace {

/// Waking at once stands for waking at any time, since the task's next step can come at any time.
bool wakes_spuriously(SpawnedTask& task) {
  // Two show that a wait is not in a loop, even if it is written twice. A limit keeps runs finite.
  constexpr int most_for_a_task = 2;
  if (!task.executor->standard_conditions() || task.spurious_wakeups == most_for_a_task ||
      !Step::current().fault("spurious-wakeup")) {
    return false;
  }
  ++task.spurious_wakeups;
  return true;
}

}  // namespace

Locking::Locking(Mutex& mutex, Lock* lock) : Acquire(mutex.permits_), mutex_(&mutex), lock_(lock) {}

bool Locking::at_mutex() const { return &permits() == &mutex_->permits_; }

void Locking::turn_to_mutex() { redirect(mutex_->permits_); }

bool Locking::attempt(SpawnedTask& task) {
  if (mutex_->owner() == &task) {
    report_misuse("relocked",
                  fmt::format("{} locks mutex {}{}, which it already holds", task.name.text(),
                              permits().name().text(), place_of(task)));
  }
  if (!Acquire::attempt(task)) return false;
  mutex_->give_to(task, lock_);
  return true;
}

std::string Locking::awaited() const {
  const SpawnedTask* owner = blocker();
  return Acquire::awaited() + (owner != nullptr ? " (held by " + owner->name.text() + ')' : "");
}

const SpawnedTask* Locking::blocker() const { return at_mutex() ? mutex_->owner() : nullptr; }

Lock ScopedLocking::result() { return Lock(mutex()); }

ConditionWait::ConditionWait(Permits& notifications, Lock& lock) : Locking(*lock.mutex_, &lock) {
  redirect(notifications);
}

bool ConditionWait::attempt(SpawnedTask& task) {
  if (!at_mutex()) {
    if (stage() == Stage::arriving) {
      if (lock()->owns_lock()) {
        lock()->unlock();
      } else {
        report_misuse("unheld", fmt::format("{} waits for {}{} without holding its mutex",
                                            task.name.text(), awaited(), place_of(task)));
      }
      if (wakes_spuriously(task)) {
        narrate("wakes spuriously from", permits().name());
        turn_to_mutex();
        begin(task);
        task.retries = true;
        return false;
      }
    }
    // Locking's own attempt is for the mutex, and this one is for the notification.
    if (!Acquire::attempt(task)) return false;  // NOLINT(bugprone-parent-virtual-call)
    turn_to_mutex();
  }
  return Locking::attempt(task);
}

bool ConditionWait::abandon(SpawnedTask& task) {
  if (at_mutex() || stage() != Stage::granted) return Locking::abandon(task);
  unlink();
  permits().give_if_wanted();
  return true;
}

}  // namespace detail::tasks

using detail::tasks::narrate;

Mutex::Mutex(Word name) : permits_("mutex", name, 1) { holding_.name = name; }

Mutex::~Mutex() {
  if (lock_ != nullptr) lock_->owns_ = false;
  if (owner() == nullptr) return;
  detail::tasks::report_misuse("destroyed", fmt::format("mutex {} is destroyed while {} holds it",
                                                        holding_.name.text(), owner_->name.text()));
}

const detail::tasks::SpawnedTask* Mutex::owner() const {
  return holding_.linked() ? owner_ : nullptr;
}

void Mutex::give_to(detail::tasks::SpawnedTask& task, Lock* lock) {
  owner_ = &task;
  task.held.move_to_back(holding_);
  lock_ = lock;
  if (lock != nullptr) lock->owns_ = true;
  if (Trace* trace = detail::tasks::current_trace()) {
    span_ =
        detail::base::combine(holding_.name.key(), task.turn_object() + Step::current().number());
    trace->begin(span_, task.executor->lane_of(task), "hold of " + holding_.name.text(),
                 SpanStyle::hold);
  }
  narrate("locks", holding_.name);
}

bool Mutex::try_lock() {
  detail::tasks::SpawnedTask* const task = detail::tasks::Executor::running_task();
  if (task == nullptr) throw std::logic_error("simcheck: only a task can lock a mutex");
  if (!permits_.try_take()) return false;
  give_to(*task, nullptr);
  return true;
}

void Mutex::unlock() {
  const detail::tasks::SpawnedTask* const task = detail::tasks::Executor::running_task();
  if (task == nullptr) throw std::logic_error("simcheck: only a task can unlock a mutex");
  if (owner() != task) {
    const std::string holder = owner() != nullptr ? owner_->name.text() : "no task";
    detail::tasks::report_misuse(
        "unheld", fmt::format("{} unlocks mutex {}, which {} holds", task->name.text(),
                              holding_.name.text(), holder));
    return;
  }
  if (lock_ != nullptr) std::exchange(lock_, nullptr)->owns_ = false;
  holding_.unlink();
  if (Trace* trace = detail::tasks::current_trace()) trace->end(span_);
  narrate("unlocks", holding_.name);
  permits_.give();
}

Lock::Lock(Mutex& held) : mutex_(&held) { held.lock_ = this; }

Lock::Lock(Lock&& other) noexcept : mutex_(other.mutex_), owns_(std::exchange(other.owns_, false)) {
  if (owns_) mutex_->lock_ = this;
}

Lock::~Lock() {
  if (!owns_) return;
  mutex_->lock_ = nullptr;
  // A Lock that outlives its task has nothing left to unlock.
  if (mutex_->owner() != nullptr && detail::tasks::Executor::running_task() != nullptr) unlock();
}

Task<bool> ConditionVariable::wait_for(Lock& lock, Ticks limit) {
  using detail::tasks::Unlisted;
  const bool notified = co_await Unlisted(timeout(limit, wait(lock)));
  if (!lock.owns_lock()) co_await Unlisted(lock.lock());
  co_return notified;
}

void ConditionVariable::notify_one() {
  narrate("notifies", notifications_.name());
  const detail::tasks::SpawnedTask* const task = detail::tasks::Executor::running_task();
  if (task != nullptr && task->executor->standard_conditions()) {
    notifications_.give_to_any();
  } else {
    notifications_.give_if_wanted();
  }
}

void ConditionVariable::notify_all() {
  narrate("notifies all of", notifications_.name());
  notifications_.wave_through();
}

bool Semaphore::try_acquire() {
  const bool taken = permits_.try_take();
  if (taken) narrate("acquires", permits_.name());
  return taken;
}

void Semaphore::release() {
  narrate("releases", permits_.name());
  permits_.give();
}

void EventFlag::set() {
  narrate("sets", gate_.name());
  gate_.set_open(true);
}

void EventFlag::reset() {
  narrate("resets", gate_.name());
  gate_.set_open(false);
}

}  // namespace simcheck
