#include <asm/prctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <mutex>
#include <stdexcept>
#include <string>
#include <system_error>

#include <simcheck/core/systems/mount/dispatch.hpp>

// The kernel never intercepts a call that is made from between the first and last of these labels.
//
// simcheck_resume_call makes a trapped call after the handler has returned, in the caller's own
// context, and goes back to the address that the `syscall` instruction left in rcx. It steps over
// the 128 bytes below the stack pointer, which the caller may be using. A new thread starts on
// another stack, so simcheck_resume_clone keeps that address in a variable instead.
//
// Unwinders and debuggers know a signal frame by the exact bytes of simcheck_return_from_signal.
asm(R"(
  .pushsection .text
  .local simcheck_clone_returns_to
  .comm simcheck_clone_returns_to, 8, 8
simcheck_exempt_begin:

  .type simcheck_call_kernel, @function
simcheck_call_kernel:
  .cfi_startproc
  mov %rdi, %rax
  mov 40(%rsi), %r9
  mov 32(%rsi), %r8
  mov 24(%rsi), %r10
  mov 16(%rsi), %rdx
  mov (%rsi), %rdi
  mov 8(%rsi), %rsi
  syscall
  ret
  .cfi_endproc

  .type simcheck_resume_call, @function
simcheck_resume_call:
  .cfi_startproc
  .cfi_def_cfa_offset 0
  .cfi_register %rip, %rcx
  lea -136(%rsp), %rsp
  .cfi_def_cfa_offset 136
  mov %rcx, (%rsp)
  .cfi_offset %rip, -136
  syscall
  ret $128
  .cfi_endproc

simcheck_resume_clone:
  mov %rcx, simcheck_clone_returns_to(%rip)
  syscall
  jmp *simcheck_clone_returns_to(%rip)

  nop
simcheck_return_from_signal:
  movq $15, %rax
  syscall
  ud2

simcheck_exempt_end:
  .popsection
)");

extern "C" {
[[gnu::visibility("hidden")]] void simcheck_exempt_begin();
[[gnu::visibility("hidden")]] void simcheck_exempt_end();
[[gnu::visibility("hidden")]] std::int64_t simcheck_call_kernel(std::int64_t, const std::uint64_t*);
[[gnu::visibility("hidden")]] void simcheck_resume_call();
[[gnu::visibility("hidden")]] void simcheck_resume_clone();
[[gnu::visibility("hidden")]] void simcheck_return_from_signal();
}

namespace simcheck::detail::mount {
namespace {

constexpr std::uint64_t sigsys_bit = std::uint64_t{1} << (SIGSYS - 1);
constexpr std::array argument_registers = {REG_RDI, REG_RSI, REG_RDX, REG_R10, REG_R8, REG_R9};

thread_local bool dispatching = false;

template <class T>
std::uint64_t address_of(T* pointer) {
  return reinterpret_cast<std::uint64_t>(pointer);
}

std::int64_t call_kernel(std::int64_t number, std::array<std::uint64_t, 6> arguments) {
  return simcheck_call_kernel(number, arguments.data());
}

/// With SIGSYS blocked, the next call would kill the process. So a change of the mask is made in
/// the signal's frame, from which the kernel restores it, and leaves SIGSYS out.
std::int64_t change_signal_mask(const sys::Call& call, ucontext_t& context) {
  const std::int64_t result = mount::call_kernel(call);
  std::uint64_t mask = 0;
  call_kernel(SYS_rt_sigprocmask, {SIG_UNBLOCK, address_of(&sigsys_bit), address_of(&mask), 8});
  mask &= ~sigsys_bit;
  std::memcpy(&context.uc_sigmask, &mask, sizeof mask);
  return result;
}

void (*way_to_resume(std::int64_t number))() {
  if (number == SYS_rt_sigreturn) return simcheck_return_from_signal;
  const bool clones = number == SYS_clone || number == SYS_clone3 || number == SYS_vfork;
  return clones ? simcheck_resume_clone : simcheck_resume_call;
}

}  // namespace

std::int64_t call_kernel(const sys::Call& call) { return call_kernel(call.number, call.arguments); }

struct SignalHandler {
  static void install() {
    // The C library would put in its own way back from a handler, which is not exempt.
    constexpr std::uint64_t has_restorer = 0x04000000;
    const std::array<std::uint64_t, 4> action = {address_of(&handle),
                                                 SA_SIGINFO | SA_NODEFER | has_restorer,
                                                 address_of(&simcheck_return_from_signal), 0};
    call_kernel(SYS_rt_sigaction, {SIGSYS, address_of(action.data()), 0, 8});
  }

  static void handle(int /*signal*/, siginfo_t* information, ucontext_t* context) {
    constexpr int from_user_dispatch = 2;  // SYS_USER_DISPATCH, which the C library lacks.
    if (information->si_code != from_user_dispatch) {
      std::signal(SIGSYS, SIG_DFL);
      std::raise(SIGSYS);
    }
    greg_t* const registers = context->uc_mcontext.gregs;
    sys::Call call{information->si_syscall};
    for (std::size_t index = 0; index < argument_registers.size(); ++index) {
      call.arguments[index] = registers[argument_registers[index]];
    }
    const std::optional<std::int64_t> result =
        call.number == SYS_rt_sigprocmask ? change_signal_mask(call, *context) : intercept(call);
    registers[REG_RAX] = result.value_or(call.number);
    if (result) return;
    registers[REG_RCX] = registers[REG_RIP];
    registers[REG_RIP] = static_cast<greg_t>(address_of(way_to_resume(call.number)));
  }

  static std::optional<std::int64_t> intercept(sys::Call& call) {
    Dispatch::set_intercepting(false);
    const int callers_errno = errno;
    const std::optional<std::int64_t> result = Dispatch::current().interceptor_->intercept(call);
    errno = callers_errno;
    Dispatch::set_intercepting(true);
    return result;
  }
};

Dispatch::Dispatch(Interceptor& interceptor) : interceptor_(&interceptor) {
  if (dispatching) throw std::logic_error("a mount cannot run code from within another's `run`");
  static std::once_flag installed;
  std::call_once(installed, SignalHandler::install);
  call_kernel(SYS_rt_sigprocmask, {SIG_UNBLOCK, address_of(&sigsys_bit), 0, 8});
  call_kernel(SYS_arch_prctl, {ARCH_SET_GS, address_of(&self_)});
  const std::uint64_t begin = address_of(&simcheck_exempt_begin);
  const std::int64_t result =
      call_kernel(SYS_prctl, {PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, begin,
                              address_of(&simcheck_exempt_end) - begin, address_of(&selector_)});
  if (result < 0) {
    throw std::runtime_error(
        "a mount needs syscall user dispatch (Linux 5.11 or later, and not under Valgrind or an "
        "emulator), and this system refuses it: " +
        std::generic_category().message(static_cast<int>(-result)));
  }
  dispatching = true;
  set_intercepting(true);
}

Dispatch::~Dispatch() {
  call_kernel(SYS_prctl, {PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_OFF});
  dispatching = false;
}

Dispatch& Dispatch::current() {
  Dispatch* dispatch = nullptr;
  asm volatile("mov %%gs:0, %0" : "=r"(dispatch));
  return *dispatch;
}

void Dispatch::set_intercepting(bool on) {
  current().selector_ = on ? SYSCALL_DISPATCH_FILTER_BLOCK : SYSCALL_DISPATCH_FILTER_ALLOW;
}

}  // namespace simcheck::detail::mount
