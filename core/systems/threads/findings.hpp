#pragma once

#include <string>
#include <string_view>

#include <simcheck/core/systems/threads/memory/heap.hpp>
#include <simcheck/core/systems/threads/memory/race_detector.hpp>
#include <simcheck/core/systems/threads/thread.hpp>

// What can be wrong with a program's threads, and how that and the trace are put into words. A
// report on the running thread ends the process, since nothing after it would mean anything.
namespace simcheck::detail::threads {

inline constexpr Word deadlock_finding = "deadlock";
inline constexpr Word endless_finding = "never-ends";
inline constexpr Word crash_finding = "crash";
inline constexpr Word race_finding = "data-race";
inline constexpr Word freed_finding = "use-after-free";
inline constexpr Word double_free_finding = "double-free";
inline constexpr Word overflow_finding = "heap-overflow";
inline constexpr Word misuse_finding = "lock-misuse";

/// Such as "mutex accounts" for a global variable, or "mutex #2".
std::string name_of(Runtime& runtime, SyncObject& object);

/// Such as "mutex accounts (held by t2)". The thread must be blocked.
std::string awaited_by(Thread& thread);

/// Such as "before it locks mutex #2 at bank.cpp:13".
std::string next_move_of(Thread& thread);

/// Adds a line such as "locks mutex #2 at bank.cpp:13" to the trace, which there must be.
void narrate(Thread& thread, std::string_view verb, SyncObject* object = nullptr,
             std::string_view rest = {});

// The harness calls these between steps.
void report_deadlock(Runtime& runtime);
void report_endless_spinning(Runtime& runtime);
void report_overrun(Runtime& runtime);

// The running thread calls these.
bool is_suppressed(const Runtime& runtime, const memory::RaceDetector::Race& race);
[[noreturn]] void report_race(Thread& thread, const memory::RaceDetector::Race& race);
/// `action` is such as "reads 4 bytes". The address is in a heap, and not in a block that is in
/// use.
[[noreturn]] void report_bad_address(Thread& thread, std::string_view action, Address address);
[[noreturn]] void report_bad_free(Thread& thread, Address address, const memory::Block* block);
/// `kind` keeps the shrinker from turning one misuse or crash into another.
[[noreturn]] void report_misuse(Thread& thread, const char* kind, std::string_view action);
[[noreturn]] void report_crash(Thread& thread, std::string kind, std::string_view action);
[[noreturn]] void report_termination();

/// Ends the search as inconclusive. `what` is such as "calls fork".
[[noreturn]] void report_unmodelled(Thread& thread, std::string_view what);

// For machine::set_traps.
void report_fatal_signal(int signal, Address instruction, Address touched);
void report_blocked_call(Address instruction);

}  // namespace simcheck::detail::threads
