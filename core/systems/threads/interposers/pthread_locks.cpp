#include <cxxabi.h>
#include <pthread.h>
#include <semaphore.h>

#include <cerrno>
#include <cstdio>

#include <simcheck/core/systems/threads/accesses.hpp>
#include <simcheck/core/systems/threads/interposers/interposers.hpp>

// glibc still initialises these objects, and their kinds and counts are read from its own fields.
// Objects that were set up before the run, or by a static initialiser, then need nothing special.

using __cxxabiv1::__cxa_guard_abort;
using __cxxabiv1::__cxa_guard_acquire;
using __cxxabiv1::__cxa_guard_release;

namespace simcheck::detail::threads {
namespace {

MutexRef spin_lock_at(const volatile void* lock) {
  return {lock, [](const volatile void*) { return MutexKind::normal; }};
}

MutexRef lock_of(const std::FILE* stream) {
  return {stream, [](const volatile void*) { return MutexKind::recursive; }};
}

clockid_t clock_of(const pthread_cond_t* condition) {
  constexpr unsigned monotonic_flag = 2;
  return (condition->__data.__wrefs & monotonic_flag) != 0 ? CLOCK_MONOTONIC : CLOCK_REALTIME;
}

unsigned* permits_of(sem_t* semaphore) { return reinterpret_cast<unsigned*>(semaphore); }

int as_semaphore_result(int error) {
  if (error == 0) return 0;
  errno = error == EBUSY ? EAGAIN : error;
  return -1;
}

constexpr int once_is_done = 2;

}  // namespace

MutexRef mutex_at(const pthread_mutex_t* mutex) {
  return {mutex, [](const volatile void* address) {
            const int kind = static_cast<const volatile pthread_mutex_t*>(address)->__data.__kind;
            if (kind == -1) return MutexKind::destroyed;
            return kind % 4 == PTHREAD_MUTEX_ADAPTIVE_NP ? MutexKind::normal
                                                         : static_cast<MutexKind>(kind & 3);
          }};
}

void call_once_on(Thread& thread, int* flag, void (*function)()) {
  const auto is_done = [](const void* word) {
    return *static_cast<const int*>(word) == once_is_done;
  };
  if (!begin_initialising(thread, flag, is_done)) return;
  // If the function throws, another thread must get its turn.
  struct Ending {
    ~Ending() { end_initialising(*thread, flag, *flag == once_is_done); }
    Thread* thread;
    int* flag;
  };
  const Ending ending = {&thread, flag};
  {
    const UserScope scope(thread);
    function();
  }
  *flag = once_is_done;
}

}  // namespace simcheck::detail::threads

using namespace simcheck::detail::threads;

extern "C" {

int pthread_mutex_init(pthread_mutex_t* mutex, const pthread_mutexattr_t* attributes) noexcept {
  SIMCHECK_INTERPOSE(pthread_mutex_init, mutex, attributes);
  forget_object(*thread, mutex);
  return SIMCHECK_REAL(pthread_mutex_init)(mutex, attributes);
}

int pthread_mutex_destroy(pthread_mutex_t* mutex) noexcept {
  SIMCHECK_INTERPOSE(pthread_mutex_destroy, mutex);
  const int error = destroy_mutex(*thread, mutex_at(mutex));
  return error != 0 ? error : SIMCHECK_REAL(pthread_mutex_destroy)(mutex);
}

int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  SIMCHECK_INTERPOSE(pthread_mutex_lock, mutex);
  return lock_mutex(*thread, mutex_at(mutex));
}

int pthread_mutex_trylock(pthread_mutex_t* mutex) noexcept {
  SIMCHECK_INTERPOSE(pthread_mutex_trylock, mutex);
  return lock_mutex(*thread, mutex_at(mutex), at_once);
}

int pthread_mutex_timedlock(pthread_mutex_t* mutex, const timespec* time) noexcept {
  SIMCHECK_INTERPOSE(pthread_mutex_timedlock, mutex, time);
  return lock_mutex(*thread, mutex_at(mutex), deadline_at(CLOCK_REALTIME, time));
}

int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock,
                            const timespec* time) noexcept {
  SIMCHECK_INTERPOSE(pthread_mutex_clocklock, mutex, clock, time);
  return lock_mutex(*thread, mutex_at(mutex), deadline_at(clock, time));
}

int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  SIMCHECK_INTERPOSE(pthread_mutex_unlock, mutex);
  return unlock_mutex(*thread, mutex_at(mutex));
}

int pthread_spin_lock(pthread_spinlock_t* lock) noexcept {
  SIMCHECK_INTERPOSE(pthread_spin_lock, lock);
  return lock_mutex(*thread, spin_lock_at(lock));
}

int pthread_spin_trylock(pthread_spinlock_t* lock) noexcept {
  SIMCHECK_INTERPOSE(pthread_spin_trylock, lock);
  return lock_mutex(*thread, spin_lock_at(lock), at_once);
}

int pthread_spin_unlock(pthread_spinlock_t* lock) noexcept {
  SIMCHECK_INTERPOSE(pthread_spin_unlock, lock);
  return unlock_mutex(*thread, spin_lock_at(lock));
}

void flockfile(std::FILE* stream) noexcept {
  SIMCHECK_INTERPOSE(flockfile, stream);
  lock_mutex(*thread, lock_of(stream));
}

int ftrylockfile(std::FILE* stream) noexcept {
  SIMCHECK_INTERPOSE(ftrylockfile, stream);
  return lock_mutex(*thread, lock_of(stream), at_once);
}

void funlockfile(std::FILE* stream) noexcept {
  SIMCHECK_INTERPOSE(funlockfile, stream);
  unlock_mutex(*thread, lock_of(stream));
}

int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  SIMCHECK_INTERPOSE(pthread_cond_wait, condition, mutex);
  return wait_on_condition(*thread, condition, mutex_at(mutex));
}

int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                           const timespec* time) {
  SIMCHECK_INTERPOSE(pthread_cond_timedwait, condition, mutex, time);
  return wait_on_condition(*thread, condition, mutex_at(mutex),
                           deadline_at(clock_of(condition), time));
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* time) {
  SIMCHECK_INTERPOSE(pthread_cond_clockwait, condition, mutex, clock, time);
  return wait_on_condition(*thread, condition, mutex_at(mutex), deadline_at(clock, time));
}

int pthread_cond_signal(pthread_cond_t* condition) noexcept {
  SIMCHECK_INTERPOSE(pthread_cond_signal, condition);
  notify_condition(*thread, condition, false);
  return 0;
}

int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  SIMCHECK_INTERPOSE(pthread_cond_broadcast, condition);
  notify_condition(*thread, condition, true);
  return 0;
}

int pthread_cond_destroy(pthread_cond_t* condition) noexcept {
  SIMCHECK_INTERPOSE(pthread_cond_destroy, condition);
  destroy_condition(*thread, condition);
  return 0;
}

int pthread_rwlock_rdlock(pthread_rwlock_t* lock) noexcept {
  SIMCHECK_INTERPOSE(pthread_rwlock_rdlock, lock);
  return lock_for_reading(*thread, lock);
}

int pthread_rwlock_tryrdlock(pthread_rwlock_t* lock) noexcept {
  SIMCHECK_INTERPOSE(pthread_rwlock_tryrdlock, lock);
  return lock_for_reading(*thread, lock, at_once);
}

int pthread_rwlock_timedrdlock(pthread_rwlock_t* lock, const timespec* time) noexcept {
  SIMCHECK_INTERPOSE(pthread_rwlock_timedrdlock, lock, time);
  return lock_for_reading(*thread, lock, deadline_at(CLOCK_REALTIME, time));
}

int pthread_rwlock_clockrdlock(pthread_rwlock_t* lock, clockid_t clock,
                               const timespec* time) noexcept {
  SIMCHECK_INTERPOSE(pthread_rwlock_clockrdlock, lock, clock, time);
  return lock_for_reading(*thread, lock, deadline_at(clock, time));
}

int pthread_rwlock_wrlock(pthread_rwlock_t* lock) noexcept {
  SIMCHECK_INTERPOSE(pthread_rwlock_wrlock, lock);
  return lock_for_writing(*thread, lock);
}

int pthread_rwlock_trywrlock(pthread_rwlock_t* lock) noexcept {
  SIMCHECK_INTERPOSE(pthread_rwlock_trywrlock, lock);
  return lock_for_writing(*thread, lock, at_once);
}

int pthread_rwlock_timedwrlock(pthread_rwlock_t* lock, const timespec* time) noexcept {
  SIMCHECK_INTERPOSE(pthread_rwlock_timedwrlock, lock, time);
  return lock_for_writing(*thread, lock, deadline_at(CLOCK_REALTIME, time));
}

int pthread_rwlock_clockwrlock(pthread_rwlock_t* lock, clockid_t clock,
                               const timespec* time) noexcept {
  SIMCHECK_INTERPOSE(pthread_rwlock_clockwrlock, lock, clock, time);
  return lock_for_writing(*thread, lock, deadline_at(clock, time));
}

int pthread_rwlock_unlock(pthread_rwlock_t* lock) noexcept {
  SIMCHECK_INTERPOSE(pthread_rwlock_unlock, lock);
  return unlock_read_write(*thread, lock);
}

int sem_wait(sem_t* semaphore) {
  SIMCHECK_INTERPOSE(sem_wait, semaphore);
  return as_semaphore_result(acquire_semaphore(*thread, permits_of(semaphore)));
}

int sem_trywait(sem_t* semaphore) noexcept {
  SIMCHECK_INTERPOSE(sem_trywait, semaphore);
  return as_semaphore_result(acquire_semaphore(*thread, permits_of(semaphore), at_once));
}

int sem_timedwait(sem_t* semaphore, const timespec* time) {
  SIMCHECK_INTERPOSE(sem_timedwait, semaphore, time);
  return as_semaphore_result(
      acquire_semaphore(*thread, permits_of(semaphore), deadline_at(CLOCK_REALTIME, time)));
}

int sem_clockwait(sem_t* semaphore, clockid_t clock, const timespec* time) {
  SIMCHECK_INTERPOSE(sem_clockwait, semaphore, clock, time);
  return as_semaphore_result(
      acquire_semaphore(*thread, permits_of(semaphore), deadline_at(clock, time)));
}

int sem_post(sem_t* semaphore) noexcept {
  SIMCHECK_INTERPOSE(sem_post, semaphore);
  release_semaphore(*thread, permits_of(semaphore));
  return 0;
}

int sem_getvalue(sem_t* semaphore, int* value) noexcept {
  SIMCHECK_INTERPOSE(sem_getvalue, semaphore, value);
  reach(*thread, semaphore, "semaphore", "reads", Operation::Kind::read);
  return SIMCHECK_REAL(sem_getvalue)(semaphore, value);
}

int pthread_barrier_wait(pthread_barrier_t* barrier) noexcept {
  SIMCHECK_INTERPOSE(pthread_barrier_wait, barrier);
  const unsigned parties = reinterpret_cast<const unsigned*>(barrier)[2];
  return wait_at_barrier(*thread, barrier, parties) ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

int pthread_once(pthread_once_t* flag, void (*function)()) {
  SIMCHECK_INTERPOSE(pthread_once, flag, function);
  call_once_on(*thread, flag, function);
  return 0;
}

}  // extern "C"

// The guard of a static variable. Its first byte is set once the variable is initialised.
namespace __cxxabiv1 {
extern "C" {

int __cxa_guard_acquire(__guard* guard) {
  SIMCHECK_INTERPOSE(__cxa_guard_acquire, guard);
  const auto is_done = [](const void* flag) { return *static_cast<const char*>(flag) != 0; };
  return begin_initialising(*thread, guard, is_done) ? 1 : 0;
}

void __cxa_guard_release(__guard* guard) noexcept {
  SIMCHECK_INTERPOSE(__cxa_guard_release, guard);
  *reinterpret_cast<char*>(guard) = 1;
  end_initialising(*thread, guard, true);
}

void __cxa_guard_abort(__guard* guard) noexcept {
  SIMCHECK_INTERPOSE(__cxa_guard_abort, guard);
  end_initialising(*thread, guard, false);
}

}  // extern "C"
}  // namespace __cxxabiv1
