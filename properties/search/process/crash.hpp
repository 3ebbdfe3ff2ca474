#pragma once

#include <array>
#include <stdexcept>
#include <string_view>

#include <simcheck/core/kernel/model/failure.hpp>

// How a worker's death becomes a failure like any other.
namespace simcheck::detail::process {

inline constexpr std::string_view crash_property = "crash";
inline constexpr std::string_view hang_property = "hang";
inline constexpr std::string_view leak_property = "leak";

/// A worker died of a broken SIMCHECK_ASSERT. That is simcheck's own fault, and never a finding.
class InternalError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Whether failing in this way costs a process.
bool is_fatal(const model::Failure& failure);

/// A debugger wants to meet a crash itself, and not in a worker.
bool under_debugger();

/// What a dying worker leaves in shared memory.
struct CrashNote {
  int signal;
  unsigned thread;
  bool stack_overflow;
  int frame_count;
  std::array<void*, 32> frames;
};

/// Does now what a signal handler could not do safely.
void prepare_for_crashes();

/// From now on a fatal signal fills in the note and ends this process.
void note_crashes_in(CrashNote& note);

/// Lets the calling thread's crashes be noted too, even a stack overflow, under that number.
void note_crashes_of_this_thread(unsigned index);

/// Under LeakSanitizer, ends this process with its report if memory has leaked.
void die_if_leaking();

/// Whether more memory is in use than at any earlier call; always false without a sanitizer.
bool heap_has_grown();

/// `status` is as `waitpid` gives it. The worker must be a copy of this process, so that its
/// addresses mean the same here.
model::Failure diagnose(const CrashNote& note, int status, std::string_view output);

}  // namespace simcheck::detail::process
