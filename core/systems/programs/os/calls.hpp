#pragma once

#include <optional>
#include <string>
#include <vector>

#include <simcheck/core/systems/programs/os/machine.hpp>

// What the files of this folder offer each other.
namespace simcheck::detail::os {

using net::unsupported;

/// Every call that a traced program can make. None of them is passed on to the real kernel, except
/// through a member of `tracer::Tracee`.
const sys::Table& call_table();

/// Makes a call in the caller's name, with addresses in our own memory. A write that would block
/// after some progress returns that.
Result make_own_call(Caller& caller, sys::Call call);

void add_process_calls(sys::Table& table);
void add_exec_call(sys::Table& table);
void add_futex_call(sys::Table& table);
void add_signal_calls(sys::Table& table);
void add_identity_calls(sys::Table& table);
/// Puts the machine's own files before the calls on the simulated disk that `table` has.
void add_real_file_calls(sys::Table& table);

/// Replaces the caller's program. It fails as `execve` does.
Result load_program(Caller& caller, std::string path, std::vector<std::string> arguments,
                    const std::vector<std::string>& environment);

/// Returns how many it woke.
int wake_futex(Caller& caller, Address address, bool shared, int count, std::uint32_t bits = ~0U);

/// A signal from the process `sender`, or with 0 from the kernel.
siginfo_t make_signal(int signal, int code, int sender);
/// With a `thread`, the signal is for that one alone.
void send_signal(Machine& machine, Process& process, const siginfo_t& signal,
                 Thread* thread = nullptr);
/// Removes a signal in `set` that is pending for a thread or its process.
std::optional<siginfo_t> take_signal(Thread& thread, std::uint64_t set);
/// Acts on the signals that a thread can take. If one has a handler, that is entered, and a call in
/// which the thread is blocked ends first. The process may have ended afterwards.
void deliver_signals(Machine& machine, Thread& thread);
/// For calls such as `ppoll`, which wait with another signal mask.
void use_mask_of_call(Caller& caller);

}  // namespace simcheck::detail::os
