#include <pthread.h>
#include <threads.h>

#include <cerrno>

#include <simcheck/core/systems/threads/interposers/interposers.hpp>
#include <simcheck/core/systems/threads/lifetime.hpp>

// glibc builds <threads.h> on its pthread functions, but calls those directly and not through ours.
// These are weak, since some programs bring their own, made of pthread functions.

namespace simcheck::detail::threads {
namespace {

int as_c11_result(int error) {
  if (error == 0) return thrd_success;
  if (error == EBUSY) return thrd_busy;
  return error == ETIMEDOUT ? thrd_timedout : thrd_error;
}

MutexRef c11_mutex_at(mtx_t* mutex) { return mutex_at(reinterpret_cast<pthread_mutex_t*>(mutex)); }

}  // namespace
}  // namespace simcheck::detail::threads

using namespace simcheck::detail::threads;

extern "C" {

[[gnu::weak]] int thrd_create(thrd_t* handle, thrd_start_t function, void* argument) {
  SIMCHECK_INTERPOSE(thrd_create, handle, function, argument);
  // Both kinds of function leave their result in the same register, as glibc also assumes.
  const auto as_pthread =
      reinterpret_cast<void* (*)(void*)>(reinterpret_cast<void (*)()>(function));
  create_thread(*thread, handle, as_pthread, argument, false);
  return thrd_success;
}

[[gnu::weak]] int thrd_join(thrd_t handle, int* result) {
  SIMCHECK_INTERPOSE(thrd_join, handle, result);
  void* returned = nullptr;
  const int error = join_thread(*thread, handle, &returned);
  if (error == 0 && result != nullptr) *result = static_cast<int>(address_of(returned));
  return as_c11_result(error);
}

[[gnu::weak]] int thrd_detach(thrd_t handle) { return as_c11_result(pthread_detach(handle)); }
[[gnu::weak]] void thrd_exit(int result) {
  pthread_exit(machine::pointer_to(static_cast<Address>(result)));
}

[[gnu::weak]] void thrd_yield() {
  SIMCHECK_INTERPOSE(thrd_yield);
  yield(*thread);
}

[[gnu::weak]] int thrd_sleep(const timespec* duration, timespec* left) {
  SIMCHECK_INTERPOSE(thrd_sleep, duration, left);
  sleep_until(*thread, deadline_after(*thread, duration));
  return 0;
}

[[gnu::weak]] int mtx_lock(mtx_t* mutex) {
  SIMCHECK_INTERPOSE(mtx_lock, mutex);
  return as_c11_result(lock_mutex(*thread, c11_mutex_at(mutex)));
}

[[gnu::weak]] int mtx_trylock(mtx_t* mutex) {
  SIMCHECK_INTERPOSE(mtx_trylock, mutex);
  return as_c11_result(lock_mutex(*thread, c11_mutex_at(mutex), at_once));
}

[[gnu::weak]] int mtx_timedlock(mtx_t* mutex, const timespec* time) {
  SIMCHECK_INTERPOSE(mtx_timedlock, mutex, time);
  return as_c11_result(lock_mutex(*thread, c11_mutex_at(mutex), deadline_at(CLOCK_REALTIME, time)));
}

[[gnu::weak]] int mtx_unlock(mtx_t* mutex) {
  SIMCHECK_INTERPOSE(mtx_unlock, mutex);
  return as_c11_result(unlock_mutex(*thread, c11_mutex_at(mutex)));
}

[[gnu::weak]] void mtx_destroy(mtx_t* mutex) {
  pthread_mutex_destroy(reinterpret_cast<pthread_mutex_t*>(mutex));
}

[[gnu::weak]] int cnd_wait(cnd_t* condition, mtx_t* mutex) {
  SIMCHECK_INTERPOSE(cnd_wait, condition, mutex);
  return as_c11_result(wait_on_condition(*thread, condition, c11_mutex_at(mutex)));
}

[[gnu::weak]] int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* time) {
  SIMCHECK_INTERPOSE(cnd_timedwait, condition, mutex, time);
  return as_c11_result(wait_on_condition(*thread, condition, c11_mutex_at(mutex),
                                         deadline_at(CLOCK_REALTIME, time)));
}

[[gnu::weak]] int cnd_signal(cnd_t* condition) {
  SIMCHECK_INTERPOSE(cnd_signal, condition);
  notify_condition(*thread, condition, false);
  return thrd_success;
}

[[gnu::weak]] int cnd_broadcast(cnd_t* condition) {
  SIMCHECK_INTERPOSE(cnd_broadcast, condition);
  notify_condition(*thread, condition, true);
  return thrd_success;
}

[[gnu::weak]] void cnd_destroy(cnd_t* condition) {
  SIMCHECK_INTERPOSE(cnd_destroy, condition);
  destroy_condition(*thread, condition);
}

[[gnu::weak]] void call_once(once_flag* flag, void (*function)()) {
  SIMCHECK_INTERPOSE(call_once, flag, function);
  call_once_on(*thread, &flag->__data, function);
}

[[gnu::weak]] int tss_create(tss_t* key, tss_dtor_t destructor) {
  return as_c11_result(pthread_key_create(key, destructor));
}
[[gnu::weak]] void tss_delete(tss_t key) { pthread_key_delete(key); }
[[gnu::weak]] void* tss_get(tss_t key) { return pthread_getspecific(key); }
[[gnu::weak]] int tss_set(tss_t key, void* value) {
  return as_c11_result(pthread_setspecific(key, value));
}

}  // extern "C"
