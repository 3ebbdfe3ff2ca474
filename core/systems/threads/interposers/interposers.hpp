#pragma once

#include <pthread.h>

#include <ctime>

#include <simcheck/core/systems/threads/locks.hpp>
#include <simcheck/core/systems/threads/thread.hpp>

// Our own definitions of functions of libc, of libstdc++ and of ThreadSanitizer's runtime.
//
// They are linked into the program, so the loader binds every shared library's calls to them too.
// Each begins with SIMCHECK_INTERPOSE. For a thread of a run, the rest of the function translates
// the call into the terms of locks.hpp, lifetime.hpp or accesses.hpp. For any other caller, such as
// the harness itself, the call goes to the function that ours hides.

/// The function that ours of this name hides. It has no guard, as guards are interposed too.
#define SIMCHECK_REAL(name)                                                        \
  ([] {                                                                            \
    static constinit void* hidden = nullptr;                                       \
    if (hidden == nullptr) hidden = ::simcheck::detail::threads::find_real(#name); \
    return reinterpret_cast<decltype(&::name)>(hidden);                            \
  }())

/// Declares `thread`, or else passes the call on and returns.
#define SIMCHECK_INTERPOSE(name, ...)                                           \
  const ::simcheck::detail::threads::Entry thread(__builtin_return_address(0)); \
  if (!thread) return SIMCHECK_REAL(name)(__VA_ARGS__)

namespace simcheck::detail::threads {

void* find_real(const char* name);

MutexRef mutex_at(const pthread_mutex_t* mutex);

/// The virtual time at which that clock shows that time.
Nanoseconds deadline_at(clockid_t clock, const timespec* time);
/// The virtual time after that long.
Nanoseconds deadline_after(const Thread& thread, const timespec* duration);

/// For `pthread_once` and C11's `call_once`, whose flags are the same.
void call_once_on(Thread& thread, int* flag, void (*function)());

/// Set while the program's constructors are sorted; see start_up.cpp.
using EntryProbe = void (*)(const void* return_address);
inline constinit EntryProbe function_entry_probe = nullptr;

}  // namespace simcheck::detail::threads
