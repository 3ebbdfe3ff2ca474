#include <asm/prctl.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include <simcheck/core/systems/programs/tracer/tracee.hpp>

// How a process is put under the tracer, and the whole list of what it may still do by itself.
namespace simcheck::detail::tracer {
namespace {

class Filter {
 public:
  Filter() {
    load(offsetof(seccomp_data, arch));
    skip_if(BPF_JEQ, AUDIT_ARCH_X86_64, 1, 0);
    decide(SECCOMP_RET_ERRNO | ENOSYS);
    allow_stubs();
    for (const std::uint32_t number : {SYS_brk, SYS_mprotect, SYS_munmap, SYS_mremap,
                                       SYS_rt_sigreturn, SYS_sigaltstack, SYS_set_robust_list}) {
      load(offsetof(seccomp_data, nr));
      skip_if(BPF_JEQ, number, 0, 1);
      decide(SECCOMP_RET_ALLOW);
    }
    allow_if(SYS_mmap, 3, BPF_JSET, MAP_ANONYMOUS);
    allow_if(SYS_arch_prctl, 0, BPF_JEQ, ARCH_SET_FS);
    allow_if(SYS_madvise, 2, BPF_JGE, MADV_HWPOISON, false);
    allow_if(SYS_rt_sigaction, 1, BPF_JEQ, 0, true, true);  // It only asks.
    decide(SECCOMP_RET_TRACE);
  }

  [[nodiscard]] sock_fprog program() {
    return {static_cast<unsigned short>(code_.size()), code_.data()};
  }

 private:
  void load(std::size_t offset) {
    code_.push_back({BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<std::uint32_t>(offset)});
  }
  void skip_if(std::uint16_t test, std::uint64_t value, std::uint8_t then, std::uint8_t otherwise) {
    code_.push_back({static_cast<std::uint16_t>(BPF_JMP | test | BPF_K), then, otherwise,
                     static_cast<std::uint32_t>(value)});
  }
  void decide(std::uint32_t action) { code_.push_back({BPF_RET | BPF_K, 0, 0, action}); }

  void allow_stubs() {
    constexpr std::size_t pointer = offsetof(seccomp_data, instruction_pointer);
    load(pointer + 4);
    skip_if(BPF_JEQ, 0, 0, 4);
    load(pointer);
    skip_if(BPF_JGE, SharedPages::address_of(Stub::system_call), 0, 2);
    skip_if(BPF_JGE, SharedPages::address_of(Stub::stop), 1, 0);
    decide(SECCOMP_RET_ALLOW);
  }

  /// Allows a call if the test of the low half of one argument comes out as `wanted`. For a `wide`
  /// argument the high half must be 0.
  void allow_if(std::uint32_t number, std::size_t argument, std::uint16_t test, std::uint32_t value,
                bool wanted = true, bool wide = false) {
    const std::size_t low_half = offsetof(seccomp_data, args) + (8 * argument);
    load(offsetof(seccomp_data, nr));
    skip_if(BPF_JEQ, number, 0, wide ? 5 : 3);
    if (wide) {
      load(low_half + 4);
      skip_if(BPF_JEQ, 0, 0, 3);
    }
    load(low_half);
    skip_if(test, value, wanted ? 0 : 1, wanted ? 1 : 0);
    decide(SECCOMP_RET_ALLOW);
  }

  std::vector<sock_filter> code_;
};

/// What a new process does, in order. It exits with the number of the stage that is refused.
enum Stage : std::uint8_t { sharing = 1, addresses, tracing, counter, filtering };
constexpr std::array<const char*, 6> stage_names = {
    "a new process was ended from outside",
    "mapping shared memory as executable was refused",
    "turning off address randomisation with personality() was refused",
    "ptrace was refused",
    "making rdtsc fault with prctl() was refused",
    "installing a seccomp filter was refused"};

void require(bool succeeded, Stage stage) {
  if (!succeeded) ::_exit(stage);
}

/// Leaves nothing that depends on how the search was started.
void forget_inheritance(int shared) {
  ::setsid();
  constexpr int kept = SharedPages::descriptor_in_tracee;
  require(::dup2(shared, kept) == kept && ::fcntl(kept, F_SETFD, 0) == 0, sharing);
  for (int number = 0; number < kept; ++number) ::close(number);
  if (::syscall(SYS_close_range, kept + 1, ~0U, 0) != 0) {
    for (int number = kept + 1; number < 1024; ++number) ::close(number);
  }
  constexpr std::array<std::uint64_t, 4> nothing = {};  // As an action, and as a mask.
  for (int signal = 1; signal < NSIG; ++signal) {
    ::syscall(SYS_rt_sigaction, signal, nothing.data(), nullptr, 8);
  }
  ::syscall(SYS_rt_sigprocmask, SIG_SETMASK, nothing.data(), nullptr, 8);

  // A limit of one byte stops core dumps to a pipe too, which a limit of 0 does not.
  constexpr rlimit no_core = {1, 1};
  ::setrlimit(RLIMIT_CORE, &no_core);
  // The size of the stack decides where libraries are mapped.
  constexpr rlimit stack = {8 << 20, 8 << 20};
  ::setrlimit(RLIMIT_STACK, &stack);
}

[[noreturn]] void become_tracee(pid_t parent, int shared, const sock_fprog& filter) {
  if (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || ::getppid() != parent) ::_exit(0);
  forget_inheritance(shared);
  require(::personality(ADDR_NO_RANDOMIZE) != -1, addresses);
  require(::ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) == 0, tracing);
  void* const base =
      reinterpret_cast<void*>(SharedPages::base);  // NOLINT(performance-no-int-to-ptr)
  require(::mmap(base, SharedPages::size, PROT_READ | PROT_WRITE | PROT_EXEC,
                 MAP_SHARED | MAP_FIXED, SharedPages::descriptor_in_tracee, 0) == base,
          sharing);
  const pid_t self = ::getpid();
  require(::prctl(PR_SET_TSC, PR_TSC_SIGSEGV) == 0, counter);
  ::syscall(SYS_kill, self, SIGSTOP);  // The tracer sets its options now.
  require(::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
              ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0,
          filtering);
  ::syscall(SYS_getpid);  // It stops here, and never goes on.
  ::_exit(0);
}

void require_stopped(int status) {
  if (WIFSTOPPED(status)) return;
  const std::size_t stage = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  throw TracingError(fmt::format(
      "this system does not let simcheck trace programs: {}. The usual causes are a container's "
      "seccomp profile, kernel.yama.ptrace_scope above 1, and strace -f",
      stage_names[stage < stage_names.size() ? stage : 0]));
}

}  // namespace

Tracee Tracee::spawn(SharedPages& pages) {
  static Filter filter;
  const sock_fprog program = filter.program();
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  if (child < 0) throw TracingError(fmt::format("cannot fork: {}", std::strerror(errno)));
  if (child == 0) become_tracee(parent, pages.descriptor(), program);

  Tracee tracee(child, child, pages);
  require_stopped(tracee.wait());
  ::ptrace(PTRACE_SETOPTIONS, child, nullptr, trace_options);
  ::ptrace(PTRACE_CONT, child, nullptr, nullptr);
  require_stopped(tracee.wait());
  tracee.registers_ = tracee.real_registers();
  return tracee;
}

const std::string& why_tracing_fails() {
  static const std::string reason = []() -> std::string {
    try {
      SharedPages pages;
      const Tracee probe = Tracee::spawn(pages);
      Tracee::kill({&probe, 1});
      return {};
    } catch (const std::runtime_error& error) {
      return error.what();
    }
  }();
  return reason;
}

}  // namespace simcheck::detail::tracer
