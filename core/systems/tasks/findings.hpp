#pragma once

#include <cstdint>
#include <string>

#include <simcheck/core/systems/tasks/executor.hpp>

// What is wrong in any set of tasks, and how it is put into words. Each `report` fails the current
// step, if there is one.
namespace simcheck::detail::tasks {

inline constexpr Word stuck_property = "deadlock";
inline constexpr Word endless_property = "never-ends";
inline constexpr Word unawaited_property = "unawaited-exception";
inline constexpr Word misuse_property = "lock-misuse";

/// Such as " at bank.cpp:31". Empty if the task has not started, or runs none of the user's code.
std::string place_of(const SpawnedTask& task);

/// How a task ended: "ends", "is cancelled" or "throws ...".
std::string ending_of(const SpawnedTask& task);

/// `kind` keeps the shrinker from turning one misuse into another.
void report_misuse(const char* kind, const std::string& message);
void report_leaked_lock(const SpawnedTask& task);
void report_exception(const SpawnedTask& task);

/// Tasks are left, and nothing can wake any of them.
void report_standstill(const Executor& executor);

/// Tasks are still at work after this many fair steps.
void report_overrun(const Executor& executor, std::uint64_t fair_steps, std::string_view advice);

}  // namespace simcheck::detail::tasks
