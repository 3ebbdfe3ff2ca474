#include <stdexcept>

#include <simcheck/core/systems/tasks/findings.hpp>
#include <simcheck/core/systems/tasks/sync.hpp>
#include <simcheck/core/systems/tasks/timing.hpp>

namespace simcheck {
namespace detail::tasks {

Locking::Locking(Mutex& mutex, Lock* lock) : Acquire(mutex.permits_), mutex_(&mutex), lock_(lock) {}

bool Locking::at_mutex() const { return &permits() == &mutex_->permits_; }

void Locking::turn_to_mutex() { redirect(mutex_->permits_); }

bool Locking::attempt(Fiber& fiber) {
  if (mutex_->owner() == &fiber) {
    report_misuse("relocked",
                  fmt::format("{} locks mutex {}{}, which it already holds", fiber.name.text(),
                              permits().name().text(), place_of(fiber)));
  }
  if (!Acquire::attempt(fiber)) return false;
  mutex_->give_to(fiber, lock_);
  return true;
}

std::string Locking::awaited() const {
  const Fiber* owner = blocker();
  return Acquire::awaited() + (owner != nullptr ? " (held by " + owner->name.text() + ')' : "");
}

const Fiber* Locking::blocker() const { return at_mutex() ? mutex_->owner() : nullptr; }

Lock ScopedLocking::result() { return Lock(mutex()); }

ConditionWait::ConditionWait(Permits& notifications, Lock& lock) : Locking(*lock.mutex_, &lock) {
  redirect(notifications);
}

bool ConditionWait::attempt(Fiber& fiber) {
  if (!at_mutex()) {
    if (stage() == Stage::arriving) {
      if (lock()->owns_lock()) {
        lock()->unlock();
      } else {
        report_misuse("unheld", fmt::format("{} waits for {}{} without holding its mutex",
                                            fiber.name.text(), awaited(), place_of(fiber)));
      }
    }
    // Locking's own attempt is for the mutex, and this one is for the notification.
    if (!Acquire::attempt(fiber)) return false;  // NOLINT(bugprone-parent-virtual-call)
    turn_to_mutex();
  }
  return Locking::attempt(fiber);
}

bool ConditionWait::abandon(Fiber& fiber) {
  if (at_mutex() || stage() != Stage::granted) return Locking::abandon(fiber);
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

const detail::tasks::Fiber* Mutex::owner() const { return holding_.linked() ? owner_ : nullptr; }

void Mutex::give_to(detail::tasks::Fiber& fiber, Lock* lock) {
  owner_ = &fiber;
  fiber.held.move_to_back(holding_);
  lock_ = lock;
  if (lock != nullptr) lock->owns_ = true;
  narrate("locks", holding_.name);
}

bool Mutex::try_lock() {
  detail::tasks::Fiber* const fiber = detail::tasks::Executor::running_fiber();
  if (fiber == nullptr) throw std::logic_error("simcheck: only a task can lock a mutex");
  if (!permits_.try_take()) return false;
  give_to(*fiber, nullptr);
  return true;
}

void Mutex::unlock() {
  const detail::tasks::Fiber* const fiber = detail::tasks::Executor::running_fiber();
  if (fiber == nullptr) throw std::logic_error("simcheck: only a task can unlock a mutex");
  if (owner() != fiber) {
    const std::string holder = owner() != nullptr ? owner_->name.text() : "no task";
    detail::tasks::report_misuse(
        "unheld", fmt::format("{} unlocks mutex {}, which {} holds", fiber->name.text(),
                              holding_.name.text(), holder));
    return;
  }
  if (lock_ != nullptr) std::exchange(lock_, nullptr)->owns_ = false;
  holding_.unlink();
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
  if (mutex_->owner() != nullptr && detail::tasks::Executor::running_fiber() != nullptr) unlock();
}

Task<bool> ConditionVariable::wait_for(Lock& lock, Ticks limit) {
  using detail::tasks::Unlisted;
  const bool notified = co_await Unlisted(timeout(limit, wait(lock)));
  if (!lock.owns_lock()) co_await Unlisted(lock.lock());
  co_return notified;
}

void ConditionVariable::notify_one() {
  narrate("notifies", notifications_.name());
  notifications_.give_if_wanted();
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
