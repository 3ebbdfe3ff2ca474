#pragma once

// The tracer: real threads that run only when told to, and whose system calls stop at us.
//
// `Tracee::spawn` forks a process under ptrace, with a seccomp filter that lets through only the
// calls on its own memory. `run` resumes one thread until its next call, which the kernel never
// performs: the caller reads it with `call` and gives the answer with `set_result`. The few things
// that must really happen in the process, such as `clone`, `execve` and mapping a file, are done by
// sending the stopped thread through a stub in the node's SharedPages.
//
// Other ways to learn the real time or to draw real chance are closed as well. The vDSO is ours,
// addresses are not randomised, and `rdtsc` and `cpuid` fault and are emulated.

#include <sys/types.h>
#include <sys/user.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include <simcheck/core/systems/linux/call.hpp>
#include <simcheck/core/systems/programs/tracer/shared_pages.hpp>

namespace simcheck::detail::tracer {

/// Tracing has gone wrong, through no fault of the program.
class TracingError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Why programs cannot be traced on this system; empty if they can.
const std::string& why_tracing_fails();

/// The user and group that programs see, whoever runs them.
inline constexpr std::uint32_t user_id = 1000;

/// Why a thread that was resumed has stopped.
enum class Stop : std::uint8_t {
  call,
  fault,  // Such as a bad address. `Tracee::fault` tells which.
  spins,  // It has used up its processor time without making a call.
  gone,   // Something outside has killed it.
};

class TraceeMemory final : public sys::Memory {
 public:
  explicit TraceeMemory(pid_t process) : process_(process) {}

  bool read(sys::Address from, void* to, std::size_t size) override;
  bool write(sys::Address to, const void* from, std::size_t size) override;

 private:
  pid_t process_;
};

/// A handle on one real thread, which is stopped except within these members.
class Tracee {
 public:
  using Arguments = std::array<std::uint64_t, 6>;

  /// A new process, which has yet to `exec`. The kernel kills it when the calling thread ends.
  static Tracee spawn(SharedPages& pages);
  /// Kills a process and waits for it. These must be all its threads, with the first one first.
  static void kill(std::span<const Tracee> threads);

  [[nodiscard]] pid_t process_id() const { return process_; }

  Stop run(double spin_seconds);

  [[nodiscard]] sys::Call call() const;
  [[nodiscard]] const siginfo_t& fault() const { return fault_; }
  /// Such as "server+0x1a2b". For a thread that spins, it is the lowest address of the loop.
  [[nodiscard]] std::string place() const;

  void set_result(std::int64_t value) { registers_.rax = static_cast<std::uint64_t>(value); }
  /// The thread will make this call again, as after a handler with SA_RESTART.
  void repeat(const sys::Call& call);

  // These really happen. Each returns what the kernel did, with a failure as a negated errno.

  std::int64_t perform(std::int64_t number, const Arguments& arguments = {});
  /// An `mmap` of the file at `path` in place of the descriptor in the arguments.
  std::int64_t map_file(const std::string& path, int open_flags, const Arguments& arguments);
  /// `entropy` becomes the bytes at AT_RANDOM. The process must have no other thread.
  std::int64_t exec(const std::string& path, const std::vector<std::string>& arguments,
                    const std::vector<std::string>& environment,
                    const std::array<std::uint64_t, 2>& entropy);
  /// The new thread or process goes on after the same call, with the result 0.
  Tracee clone(std::uint64_t flags, sys::Address stack, sys::Address tls);
  /// Ends a thread other than the first.
  void exit();

  [[nodiscard]] std::uint64_t signal_mask() const;
  void set_signal_mask(std::uint64_t mask) const;
  /// Moves the thread to the start of its handler for a signal, which must not be blocked.
  /// `mask_after` is for the handler's return to restore. False if the signal proved fatal.
  bool enter_handler(const siginfo_t& signal, std::optional<std::uint64_t> mask_after = {});
  /// The same for the fault at which it has stopped.
  bool enter_fault_handler();

  /// Leaves these threads stopped and untraced during `meanwhile`, so that a debugger can attach.
  /// Any call that it lets them make fails with ENOSYS. They must be all the threads of their
  /// processes.
  static void lend(std::span<Tracee* const> threads, void (*meanwhile)());

 private:
  static const long trace_options;

  Tracee(pid_t process, pid_t thread, SharedPages& pages)
      : process_(process), thread_(thread), pages_(&pages) {}

  [[nodiscard]] int wait() const;
  [[nodiscard]] std::optional<int> wait_or_interrupt(double spin_seconds) const;
  void resume_with(user_regs_struct registers) const;
  [[nodiscard]] user_regs_struct real_registers() const;
  [[nodiscard]] int finish_stub() const;
  std::int64_t run_stub(Stub stub, user_regs_struct registers);
  void prepare_new_program(const std::array<std::uint64_t, 2>& entropy);
  void rewrite_auxiliary_vector(const std::array<std::uint64_t, 2>& entropy) const;
  bool step_into_handler(int signal);
  bool emulate_instruction();
  void find_start_of_loop();

  pid_t process_;
  pid_t thread_;
  SharedPages* pages_;
  user_regs_struct registers_{};  // With which it will go on.
  siginfo_t fault_{};
};

}  // namespace simcheck::detail::tracer
