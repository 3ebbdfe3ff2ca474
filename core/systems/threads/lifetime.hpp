#pragma once

#include <pthread.h>

#include <climits>
#include <functional>

#include <simcheck/core/systems/threads/thread.hpp>

// How threads and the process begin and end.
namespace simcheck::detail::threads {

/// Whether the program started a real thread before its `main`.
inline constinit bool threads_started_outside_runs = false;

void start_main_thread(Runtime& runtime, std::function<void()> main);

/// `handle` is filled in before the new thread can run.
void create_thread(Thread& parent, pthread_t* handle, void* (*function)(void*), void* argument,
                   bool detached);

/// Null if the handle is of no thread of this run.
Thread* thread_of(Runtime& runtime, pthread_t handle);

/// These return 0 or an error, as the pthread functions do.
int join_thread(Thread& thread, pthread_t handle, void** result, Nanoseconds deadline = never);
int detach_thread(Thread& thread, pthread_t handle);
int cancel_thread(Thread& thread, pthread_t handle);

/// Unwinds the thread's stack, as `pthread_exit` does.
[[noreturn]] void exit_thread(Thread& thread, void* result);
void exit_if_cancelled(Thread& thread);

/// A status other than 0 is a failure. With `cleanly`, exit handlers run and streams are flushed.
[[noreturn]] void exit_process(Thread& thread, int status, bool cleanly);

/// Keys that are made in a run come after all of glibc's own, which are made outside one.
inline constexpr pthread_key_t first_key_of_a_run = PTHREAD_KEYS_MAX;
void remember_key_destructor(pthread_key_t key, void (*destructor)(void*));
bool is_key(const Runtime& runtime, pthread_key_t key);
void*& specific_value(Thread& thread, pthread_key_t key);

}  // namespace simcheck::detail::threads
