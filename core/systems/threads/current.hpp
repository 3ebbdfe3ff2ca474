#pragma once

// For other parts of simcheck that the threads of a Process call into.
namespace simcheck::detail::threads {

/// Whether the caller is a thread of a Process.
bool in_thread();

/// Lets other threads go first. `verb` says what comes next, such as "writes a file". All such
/// points count as conflicting. It does nothing outside a Process, or within a HarnessScope.
void scheduling_point(const char* verb);

/// Stops every thread for good, with no unwinding. Requires `in_thread()`.
[[noreturn]] void kill_process();

}  // namespace simcheck::detail::threads
