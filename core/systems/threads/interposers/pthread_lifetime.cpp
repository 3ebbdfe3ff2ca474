#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <utility>

#include <simcheck/core/systems/threads/findings.hpp>
#include <simcheck/core/systems/threads/interposers/interposers.hpp>
#include <simcheck/core/systems/threads/lifetime.hpp>
#include <simcheck/core/systems/threads/runtime.hpp>

using namespace simcheck::detail::threads;

extern "C" {

int __cxa_thread_atexit_impl(void (*function)(void*), void* argument, void* module) noexcept;
[[noreturn]] void __assert_fail(const char* condition, const char* file, unsigned line,
                                const char* function) noexcept;

int pthread_create(pthread_t* handle, const pthread_attr_t* attributes, void* (*function)(void*),
                   void* argument) noexcept {
  if (simcheck::detail::base::in_code_under_test && own_thread == nullptr) {
    threads_started_outside_runs = true;
  }
  SIMCHECK_INTERPOSE(pthread_create, handle, attributes, function, argument);
  int state = PTHREAD_CREATE_JOINABLE;
  if (attributes != nullptr) ::pthread_attr_getdetachstate(attributes, &state);
  create_thread(*thread, handle, function, argument, state == PTHREAD_CREATE_DETACHED);
  return 0;
}

int pthread_join(pthread_t handle, void** result) {
  SIMCHECK_INTERPOSE(pthread_join, handle, result);
  return join_thread(*thread, handle, result);
}

int pthread_tryjoin_np(pthread_t handle, void** result) noexcept {
  SIMCHECK_INTERPOSE(pthread_tryjoin_np, handle, result);
  return join_thread(*thread, handle, result, at_once);
}

int pthread_timedjoin_np(pthread_t handle, void** result, const timespec* time) {
  SIMCHECK_INTERPOSE(pthread_timedjoin_np, handle, result, time);
  return join_thread(*thread, handle, result, deadline_at(CLOCK_REALTIME, time));
}

int pthread_clockjoin_np(pthread_t handle, void** result, clockid_t clock, const timespec* time) {
  SIMCHECK_INTERPOSE(pthread_clockjoin_np, handle, result, clock, time);
  return join_thread(*thread, handle, result, deadline_at(clock, time));
}

int pthread_detach(pthread_t handle) noexcept {
  SIMCHECK_INTERPOSE(pthread_detach, handle);
  return detach_thread(*thread, handle);
}

/// The destructors that the unwinding runs are code under test, so no Entry may be open for it.
void pthread_exit(void* result) {
  if (own_thread != nullptr) exit_thread(*own_thread, result);
  SIMCHECK_REAL(pthread_exit)(result);
  __builtin_unreachable();
}

int pthread_cancel(pthread_t handle) {
  SIMCHECK_INTERPOSE(pthread_cancel, handle);
  return cancel_thread(*thread, handle);
}

void pthread_testcancel() {
  SIMCHECK_INTERPOSE(pthread_testcancel);
  thread->runtime->point(*thread, {"tests for cancellation", nullptr, Operation::Kind::read});
  exit_if_cancelled(*thread);
}

int pthread_setcancelstate(int state, int* before) {
  SIMCHECK_INTERPOSE(pthread_setcancelstate, state, before);
  const bool was_enabled = std::exchange(thread->cancel_enabled, state == PTHREAD_CANCEL_ENABLE);
  if (before != nullptr) *before = was_enabled ? PTHREAD_CANCEL_ENABLE : PTHREAD_CANCEL_DISABLE;
  return 0;
}

int pthread_setcanceltype(int type, int* before) {
  SIMCHECK_INTERPOSE(pthread_setcanceltype, type, before);
  const bool was_asynchronous =
      std::exchange(thread->cancels_anywhere, type == PTHREAD_CANCEL_ASYNCHRONOUS);
  if (before != nullptr) {
    *before = was_asynchronous ? PTHREAD_CANCEL_ASYNCHRONOUS : PTHREAD_CANCEL_DEFERRED;
  }
  return 0;
}

int pthread_key_create(pthread_key_t* key, void (*destructor)(void*)) noexcept {
  const Entry thread(__builtin_return_address(0));
  if (!thread) {
    const int error = SIMCHECK_REAL(pthread_key_create)(key, destructor);
    if (error == 0) remember_key_destructor(*key, destructor);
    return error;
  }
  auto& destructors = thread->runtime->key_destructors;
  *key = first_key_of_a_run + static_cast<pthread_key_t>(destructors.size());
  destructors.push_back(destructor);
  return 0;
}

int pthread_key_delete(pthread_key_t key) noexcept {
  SIMCHECK_INTERPOSE(pthread_key_delete, key);
  auto& destructors = thread->runtime->key_destructors;
  if (key - first_key_of_a_run < destructors.size())
    destructors[key - first_key_of_a_run] = nullptr;
  return 0;
}

void* pthread_getspecific(pthread_key_t key) noexcept {
  SIMCHECK_INTERPOSE(pthread_getspecific, key);
  return is_key(*thread->runtime, key) ? specific_value(*thread, key) : nullptr;
}

int pthread_setspecific(pthread_key_t key, const void* value) noexcept {
  SIMCHECK_INTERPOSE(pthread_setspecific, key, value);
  if (!is_key(*thread->runtime, key)) return EINVAL;
  specific_value(*thread, key) = const_cast<void*>(value);
  return 0;
}

int __cxa_thread_atexit_impl(void (*function)(void*), void* argument, void* module) noexcept {
  // What the harness keeps in a fiber's thread-local storage is wiped with it.
  if (own_thread != nullptr && !simcheck::detail::base::in_code_under_test) return 0;
  SIMCHECK_INTERPOSE(__cxa_thread_atexit_impl, function, argument, module);
  thread->destructors.push_back({function, argument});
  return 0;
}

// All threads share one kernel thread, whose mask, name and priority are the harness's.

int pthread_sigmask(int how, const sigset_t* change, sigset_t* before) noexcept {
  SIMCHECK_INTERPOSE(pthread_sigmask, how, change, before);
  const sigset_t old = thread->signal_mask;
  for (int signal = 1; change != nullptr && signal < NSIG; ++signal) {
    const bool named = ::sigismember(change, signal) == 1;
    if (named && how != SIG_UNBLOCK) {
      ::sigaddset(&thread->signal_mask, signal);
    } else if (named || how == SIG_SETMASK) {
      ::sigdelset(&thread->signal_mask, signal);
    }
  }
  if (before != nullptr) *before = old;
  return 0;
}

int sigprocmask(int how, const sigset_t* change, sigset_t* before) noexcept {
  if (own_thread != nullptr && simcheck::detail::base::in_code_under_test) {
    return pthread_sigmask(how, change, before);
  }
  return SIMCHECK_REAL(sigprocmask)(how, change, before);
}

int pthread_setname_np(pthread_t handle, const char* name) noexcept {
  SIMCHECK_INTERPOSE(pthread_setname_np, handle, name);
  return 0;
}

int pthread_setaffinity_np(pthread_t handle, std::size_t size, const cpu_set_t* cpus) noexcept {
  SIMCHECK_INTERPOSE(pthread_setaffinity_np, handle, size, cpus);
  return 0;
}

int pthread_setschedparam(pthread_t handle, int policy, const sched_param* parameters) noexcept {
  SIMCHECK_INTERPOSE(pthread_setschedparam, handle, policy, parameters);
  return 0;
}

#define SIMCHECK_EXIT(name, cleanly)                             \
  if (const Entry thread(__builtin_return_address(0)); thread) { \
    exit_process(*thread, status, cleanly);                      \
  }                                                              \
  SIMCHECK_REAL(name)(status);                                   \
  __builtin_unreachable()

void exit(int status) noexcept { SIMCHECK_EXIT(exit, true); }
void quick_exit(int status) noexcept { SIMCHECK_EXIT(quick_exit, false); }
void _Exit(int status) noexcept { SIMCHECK_EXIT(_Exit, false); }
void _exit(int status) { SIMCHECK_EXIT(_exit, false); }

void abort() noexcept {
  if (const Entry thread(__builtin_return_address(0)); thread) {
    report_crash(*thread, "SIGABRT", "calls abort");
  }
  SIMCHECK_REAL(abort)();
  __builtin_unreachable();
}

void __assert_fail(const char* condition, const char* file, unsigned line,
                   const char* function) noexcept {
  if (const Entry thread(__builtin_return_address(0)); thread) {
    const std::string assertion = fmt::format("assert({})", condition);
    report_crash(*thread, assertion, "fails " + assertion);
  }
  SIMCHECK_REAL(__assert_fail)(condition, file, line, function);
  __builtin_unreachable();
}

}  // extern "C"

namespace __cxxabiv1 {

extern "C" int __cxa_atexit(void (*function)(void*), void* argument, void* module) noexcept {
  const Entry thread(__builtin_return_address(0));
  if (!thread) {
    using AtExit = int (*)(void (*)(void*), void*, void*);
    return reinterpret_cast<AtExit>(find_real("__cxa_atexit"))(function, argument, module);
  }
  thread->runtime->exit_handlers.push_back({function, argument});
  return 0;
}

}  // namespace __cxxabiv1
