#pragma once

#include <cstdint>

#include <simcheck/core/systems/threads/thread.hpp>

// Mutexes, condition variables and the other ways in which threads wait for each other. Each
// function is a scheduling point, and returns what the pthread function would: 0 or an error.
namespace simcheck::detail::threads {

/// A deadline that means not to wait at all.
inline constexpr Nanoseconds at_once = -1;

/// In the order of glibc's own constants.
enum class MutexKind : std::uint8_t { normal, recursive, error_checking, destroyed };

/// A mutex, a spin lock or the lock of a stream.
struct MutexRef {
  const volatile void* address;
  MutexKind (*kind_at)(const volatile void* address);
};

int lock_mutex(Thread& thread, MutexRef mutex, Nanoseconds deadline = never);
int unlock_mutex(Thread& thread, MutexRef mutex);
/// EBUSY if it is held.
int destroy_mutex(Thread& thread, MutexRef mutex);
/// For a mutex or lock that is initialised where another may have been.
void forget_object(Thread& thread, const volatile void* address);

int wait_on_condition(Thread& thread, const void* condition, MutexRef mutex,
                      Nanoseconds deadline = never);
void notify_condition(Thread& thread, const void* condition, bool all);
void destroy_condition(Thread& thread, const void* condition);

int lock_for_reading(Thread& thread, const void* lock, Nanoseconds deadline = never);
int lock_for_writing(Thread& thread, const void* lock, Nanoseconds deadline = never);
int unlock_read_write(Thread& thread, const void* lock);

/// `permits` is the count within the semaphore itself.
int acquire_semaphore(Thread& thread, unsigned* permits, Nanoseconds deadline = never);
void release_semaphore(Thread& thread, unsigned* permits);

/// True for the last thread to arrive.
bool wait_at_barrier(Thread& thread, const void* barrier, unsigned parties);

/// For `call_once` and static variables. Waits for any thread that is initialising, and returns
/// true if the caller now must. `is_done` reads the flag itself, which may be older than the run.
bool begin_initialising(Thread& thread, const void* flag, bool (*is_done)(const void* flag));
void end_initialising(Thread& thread, const void* flag, bool succeeded);

int wait_on_futex(Thread& thread, const std::uint32_t* word, std::uint32_t expected,
                  Nanoseconds deadline);
/// Returns how many it woke.
int wake_futex(Thread& thread, const std::uint32_t* word, int most);

void sleep_until(Thread& thread, Nanoseconds deadline);
void yield(Thread& thread);

}  // namespace simcheck::detail::threads
