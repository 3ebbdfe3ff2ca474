#include <asm/prctl.h>
#include <elf.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <cstring>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/kernel/model/step.hpp>
#include <simcheck/core/systems/programs/tracer/tracee.hpp>

namespace simcheck::detail::tracer {
namespace {

constexpr std::uint64_t length_of_syscall_instruction = 2;
constexpr int status_when_gone = SIGKILL;

int event_of(int status) { return WIFSTOPPED(status) ? status >> 16 : 0; }

bool is_fault(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
         signal == SIGTRAP;
}

double processor_seconds_of(pid_t process) {
  clockid_t clock = {};
  timespec used = {};
  if (::clock_getcpuclockid(process, &clock) == 0) ::clock_gettime(clock, &used);
  return static_cast<double>(used.tv_sec) + (static_cast<double>(used.tv_nsec) / 1e9);
}

void set_arguments(user_regs_struct& registers, const Tracee::Arguments& arguments) {
  registers.rdi = arguments[0];
  registers.rsi = arguments[1];
  registers.rdx = arguments[2];
  registers.r10 = arguments[3];
  registers.r8 = arguments[4];
  registers.r9 = arguments[5];
}

iovec span_at(sys::Address address, std::size_t size) {
  return {reinterpret_cast<void*>(address), size};  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

const long Tracee::trace_options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACECLONE |
                                   PTRACE_O_TRACEFORK | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;

bool TraceeMemory::read(sys::Address from, void* to, std::size_t size) {
  const iovec ours = {to, size};
  const iovec theirs = span_at(from, size);
  return size == 0 || ::process_vm_readv(process_, &ours, 1, &theirs, 1, 0) == ssize_t(size);
}

bool TraceeMemory::write(sys::Address to, const void* from, std::size_t size) {
  const iovec ours = {const_cast<void*>(from), size};
  const iovec theirs = span_at(to, size);
  return size == 0 || ::process_vm_writev(process_, &ours, 1, &theirs, 1, 0) == ssize_t(size);
}

int Tracee::wait() const {
  int status = status_when_gone;
  while (::waitpid(thread_, &status, __WALL) < 0 && errno == EINTR) continue;
  return status;
}

/// Nothing if the thread had to be interrupted. The limit is on processor time, so that a busy
/// machine makes no thread seem to spin.
std::optional<int> Tracee::wait_or_interrupt(double spin_seconds) const {
  std::optional<double> first_look;
  int status = status_when_gone;
  while (::waitpid(thread_, &status, __WALL) < 0 && errno == EINTR) {
    model::report_progress(Step::current());
    const double used = processor_seconds_of(process_);
    if (!first_look) first_look = used;
    if (used - *first_look <= spin_seconds) continue;
    ::tgkill(process_, thread_, SIGSTOP);
    static_cast<void>(wait());
    return std::nullopt;
  }
  return status;
}

void Tracee::resume_with(user_regs_struct registers) const {
  registers.orig_rax = ~0ULL;  // This makes the kernel skip the call at which it has stopped.
  ::ptrace(PTRACE_SETREGS, thread_, nullptr, &registers);
  ::ptrace(PTRACE_CONT, thread_, nullptr, nullptr);
}

user_regs_struct Tracee::real_registers() const {
  user_regs_struct registers{};
  ::ptrace(PTRACE_GETREGS, thread_, nullptr, &registers);
  return registers;
}

void Tracee::kill(std::span<const Tracee> threads) {
  // If it has been reaped already, its id may be another's by now.
  siginfo_t state = {};
  const pid_t process = threads.front().process_;
  if (::waitid(P_PID, process, &state, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0) return;
  ::kill(process, SIGKILL);
  // The first thread is reported only after all the others.
  for (std::size_t i = threads.size(); i-- > 0;) {
    while (WIFSTOPPED(threads[i].wait())) continue;
  }
}

Stop Tracee::run(double spin_seconds) {
  for (;;) {
    resume_with(registers_);
    const std::optional<int> status = wait_or_interrupt(spin_seconds);
    if (status && !WIFSTOPPED(*status)) return Stop::gone;
    registers_ = real_registers();
    if (!status) {
      find_start_of_loop();
      return Stop::spins;
    }
    if (event_of(*status) == PTRACE_EVENT_SECCOMP) return Stop::call;

    fault_ = {};
    ::ptrace(PTRACE_GETSIGINFO, thread_, nullptr, &fault_);
    // Signals from outside the simulation are dropped.
    const bool is_its_own = is_fault(fault_.si_signo) && fault_.si_code > 0;
    if (is_its_own && !emulate_instruction()) return Stop::fault;
  }
}

/// Where the interruption fell is chance, while the lowest address of a short loop is not.
void Tracee::find_start_of_loop() {
  constexpr int instructions = 1000;
  if (registers_.orig_rax != ~0ULL) return;  // It has just made a call, which must not go through.
  for (int i = 0; i < instructions; ++i) {
    ::ptrace(PTRACE_SINGLESTEP, thread_, nullptr, nullptr);
    const int status = wait();
    if (!WIFSTOPPED(status) || WSTOPSIG(status) != SIGTRAP || event_of(status) != 0) return;
    if (const user_regs_struct now = real_registers(); now.rip < registers_.rip) registers_ = now;
  }
}

sys::Call Tracee::call() const {
  const user_regs_struct& r = registers_;
  return {static_cast<std::int64_t>(r.orig_rax), {r.rdi, r.rsi, r.rdx, r.r10, r.r8, r.r9}};
}

void Tracee::repeat(const sys::Call& call) {
  set_result(call.number);
  registers_.rip -= length_of_syscall_instruction;
}

/// Waits until the thread is at the end of its stub, or has a new program.
int Tracee::finish_stub() const {
  for (;;) {
    const int status = wait();
    if (event_of(status) != 0) return event_of(status);
    if (!WIFSTOPPED(status) || is_fault(WSTOPSIG(status))) {
      throw TracingError("a traced program was killed from outside, or has unmapped our stubs");
    }
    ::ptrace(PTRACE_CONT, thread_, nullptr, nullptr);
  }
}

std::int64_t Tracee::run_stub(Stub stub, user_regs_struct registers) {
  registers.rip = SharedPages::address_of(stub);
  resume_with(registers);
  static_cast<void>(finish_stub());
  return static_cast<std::int64_t>(real_registers().rdi);
}

std::int64_t Tracee::perform(std::int64_t number, const Arguments& arguments) {
  user_regs_struct registers = registers_;
  registers.rax = static_cast<std::uint64_t>(number);
  set_arguments(registers, arguments);
  return run_stub(Stub::system_call, registers);
}

std::int64_t Tracee::map_file(const std::string& path, int open_flags, const Arguments& arguments) {
  pages_->clear_arguments();
  user_regs_struct registers = registers_;
  set_arguments(registers, {pages_->put(path), static_cast<std::uint64_t>(open_flags), 0,
                            arguments[3], 0, arguments[5]});
  registers.r12 = arguments[0];
  registers.r13 = arguments[1];
  registers.r14 = arguments[2];
  return run_stub(Stub::map_file, registers);
}

std::int64_t Tracee::exec(const std::string& path, const std::vector<std::string>& arguments,
                          const std::vector<std::string>& environment,
                          const std::array<std::uint64_t, 2>& entropy) {
  pages_->clear_arguments();
  const Arguments given = {pages_->put(path), pages_->put(arguments), pages_->put(environment)};
  if (given[1] == 0 || given[2] == 0) return -E2BIG;
  user_regs_struct registers = registers_;
  registers.rax = SYS_execve;
  registers.rip = SharedPages::address_of(Stub::system_call);
  set_arguments(registers, given);
  resume_with(registers);
  if (finish_stub() != PTRACE_EVENT_EXEC) return static_cast<std::int64_t>(real_registers().rdi);
  prepare_new_program(entropy);
  return 0;
}

/// The new program has no stubs yet, so its first instructions are borrowed to map them.
void Tracee::prepare_new_program(const std::array<std::uint64_t, 2>& entropy) {
  registers_ = real_registers();
  registers_.rax = 0;
  rewrite_auxiliary_vector(entropy);

  constexpr std::uint64_t call_and_jump = 0x00e4'ff41'050f'd889;  // mov ebx, eax; syscall; jmp r12
  const long borrowed = ::ptrace(PTRACE_PEEKTEXT, thread_, registers_.rip, nullptr);
  ::ptrace(PTRACE_POKETEXT, thread_, registers_.rip, call_and_jump);
  user_regs_struct registers = registers_;
  registers.rbx = SYS_mmap;
  registers.r12 = SharedPages::address_of(Stub::stop);
  set_arguments(registers,
                {SharedPages::base, SharedPages::size, PROT_READ | PROT_WRITE | PROT_EXEC,
                 MAP_SHARED | MAP_FIXED_NOREPLACE, SharedPages::descriptor_in_tracee, 0});
  resume_with(registers);
  static_cast<void>(finish_stub());  // At the mmap, which is let through.
  ::ptrace(PTRACE_CONT, thread_, nullptr, nullptr);
  static_cast<void>(finish_stub());
  ::ptrace(PTRACE_POKETEXT, thread_, registers_.rip, borrowed);

  // Not every processor can do this. Where none can, a program that uses rdrand does not repeat.
  perform(SYS_arch_prctl, {ARCH_SET_CPUID, 0});
}

void Tracee::rewrite_auxiliary_vector(const std::array<std::uint64_t, 2>& entropy) const {
  TraceeMemory memory(process_);
  sys::Address place = registers_.rsp + 8;  // Past argc come argv and envp, each ending in a null.
  for (int nulls = 0; nulls < 2; place += 8) {
    if (memory.load<sys::Address>(place).value_or(0) == 0) ++nulls;
  }
  for (;; place += sizeof(Elf64_auxv_t)) {
    const Elf64_auxv_t entry = memory.load<Elf64_auxv_t>(place).value_or(Elf64_auxv_t{});
    const std::uint64_t type = entry.a_type;
    if (type == AT_NULL) return;
    bool stored = true;
    if (type == AT_SYSINFO_EHDR) stored = memory.store(place + 8, SharedPages::base);
    if (type == AT_RANDOM) stored = memory.store(entry.a_un.a_val, entropy);
    if (type >= AT_UID && type <= AT_EGID) stored = memory.store(place + 8, std::uint64_t{user_id});
    if (!stored) throw TracingError("cannot write to the memory of a traced program");
  }
}

Tracee Tracee::clone(std::uint64_t flags, sys::Address stack, sys::Address tls) {
  // A new process becomes our own child, so that we reap it and its parent gets no real SIGCHLD.
  const bool is_thread = (flags & CLONE_THREAD) != 0;
  user_regs_struct registers = registers_;
  registers.rax = SYS_clone;
  registers.rip = SharedPages::address_of(Stub::system_call);
  set_arguments(registers, {is_thread ? flags : flags | CLONE_PARENT | SIGCHLD, stack, 0, 0, tls});
  resume_with(registers);
  if (finish_stub() == PTRACE_EVENT_SECCOMP) {
    throw TracingError(fmt::format("cannot start a thread or process: {}",
                                   std::strerror(-static_cast<int>(real_registers().rdi))));
  }
  unsigned long id = 0;
  ::ptrace(PTRACE_GETEVENTMSG, thread_, nullptr, &id);
  ::ptrace(PTRACE_CONT, thread_, nullptr, nullptr);
  static_cast<void>(finish_stub());

  Tracee child(is_thread ? process_ : static_cast<pid_t>(id), static_cast<pid_t>(id), *pages_);
  static_cast<void>(child.wait());
  child.registers_ = registers_;
  child.registers_.rax = 0;
  if (stack != 0) child.registers_.rsp = stack;
  if ((flags & CLONE_SETTLS) != 0) child.registers_.fs_base = tls;
  return child;
}

void Tracee::exit() {
  SIMCHECK_ASSERT(thread_ != process_);
  user_regs_struct registers = registers_;
  registers.rax = SYS_exit;
  registers.rip = SharedPages::address_of(Stub::system_call);
  resume_with(registers);
  while (WIFSTOPPED(wait())) ::ptrace(PTRACE_CONT, thread_, nullptr, nullptr);
}

std::uint64_t Tracee::signal_mask() const {
  std::uint64_t mask = 0;
  ::ptrace(PTRACE_GETSIGMASK, thread_, sizeof mask, &mask);
  return mask;
}

/// If SIGSEGV were blocked at an emulated instruction, the kernel would remove its handler.
void Tracee::set_signal_mask(std::uint64_t mask) const {
  mask &= ~(std::uint64_t{1} << (SIGSEGV - 1));
  ::ptrace(PTRACE_SETSIGMASK, thread_, sizeof mask, &mask);
}

bool Tracee::enter_handler(const siginfo_t& signal, std::optional<std::uint64_t> mask_after) {
  ::tgkill(process_, thread_, signal.si_signo);
  int status = 0;
  do {
    resume_with(registers_);
    status = wait();
  } while (WIFSTOPPED(status) && WSTOPSIG(status) != signal.si_signo);
  ::ptrace(PTRACE_SETSIGINFO, thread_, nullptr, &signal);
  if (!step_into_handler(signal.si_signo)) return false;
  // The handler's frame is its return address and then a ucontext_t.
  const sys::Address saved_mask = registers_.rsp + 8 + offsetof(ucontext_t, uc_sigmask);
  return !mask_after || TraceeMemory(process_).store(saved_mask, *mask_after);
}

bool Tracee::enter_fault_handler() { return step_into_handler(fault_.si_signo); }

bool Tracee::step_into_handler(int signal) {
  // If the signal is fatal after all, the first thread is not reported while others are unreaped.
  int status = status_when_gone;
  ::ptrace(PTRACE_SINGLESTEP, thread_, nullptr, static_cast<long>(signal));
  for (int ticks = 0; ::waitpid(thread_, &status, __WALL) < 0 && errno == EINTR; ++ticks) {
    if (ticks > 50) return false;
  }
  if (!WIFSTOPPED(status) || WSTOPSIG(status) != SIGTRAP) return false;
  registers_ = real_registers();
  return true;
}

void Tracee::lend(std::span<Tracee* const> threads, void (*meanwhile)()) {
  for (Tracee* thread : threads) {
    // PTRACE_O_EXITKILL ends with the tracing, so this keeps the process from outliving us.
    thread->perform(SYS_prctl, {PR_SET_PDEATHSIG, SIGKILL});
    thread->perform(SYS_prctl, {PR_SET_PTRACER, PR_SET_PTRACER_ANY});
  }
  for (const Tracee* thread : threads) {
    user_regs_struct registers = thread->registers_;
    registers.orig_rax = ~0ULL;
    ::ptrace(PTRACE_SETREGS, thread->thread_, nullptr, &registers);
    ::tgkill(thread->process_, thread->thread_, SIGSTOP);
    ::ptrace(PTRACE_DETACH, thread->thread_, nullptr, nullptr);
  }
  meanwhile();
  for (const Tracee* thread : threads) {
    if (::ptrace(PTRACE_ATTACH, thread->thread_, nullptr, nullptr) != 0 ||
        !WIFSTOPPED(thread->wait())) {
      throw TracingError(fmt::format("cannot go on, since process {} has ended or has a debugger",
                                     thread->process_));
    }
    ::ptrace(PTRACE_SETOPTIONS, thread->thread_, nullptr, trace_options);
  }
  for (const Tracee* thread : threads) ::kill(thread->process_, SIGCONT);
}

}  // namespace simcheck::detail::tracer
