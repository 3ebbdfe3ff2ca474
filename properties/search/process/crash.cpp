#include <execinfo.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <fstream>
#include <string>
#include <utility>

#include <simcheck/properties/search/process/crash.hpp>

// Null unless a sanitizer is linked in.
extern "C" [[gnu::weak]] int __lsan_do_recoverable_leak_check();
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes();

namespace simcheck::detail::process {
namespace {

CrashNote* crash_note = nullptr;
pid_t noting_process = 0;
thread_local unsigned thread_index = 0;
thread_local std::uintptr_t stack_top = 0;
std::uintptr_t stack_reach = 0;

/// After a call through a null or wild pointer, the unwinder finds no code to start from. This
/// takes the call back, so that the caller is blamed.
void undo_wild_call([[maybe_unused]] ucontext_t& context, [[maybe_unused]] std::uintptr_t address) {
#if defined(__x86_64__)
  greg_t* const registers = context.uc_mcontext.gregs;
  if (static_cast<std::uintptr_t>(registers[REG_RIP]) != address) return;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the return address is on top of the stack.
  registers[REG_RIP] = *reinterpret_cast<const greg_t*>(registers[REG_RSP]);
  registers[REG_RSP] += greg_t{sizeof(greg_t)};
#endif
}

void note_crash(int signal, siginfo_t* information, void* context) {
  if (::getpid() != noting_process) {
    // The model forked this process, as a death test does, and expects to see it die of the signal.
    std::raise(signal);
    return;
  }
  crash_note->thread = thread_index;
  // An address where the stack should be can only fault because the stack has run out.
  const auto address = reinterpret_cast<std::uintptr_t>(information->si_addr);
  crash_note->stack_overflow = signal == SIGSEGV && stack_top - address < stack_reach;
  crash_note->signal = signal;
  if (signal == SIGSEGV) undo_wild_call(*static_cast<ucontext_t*>(context), address);
  crash_note->frame_count =
      ::backtrace(crash_note->frames.data(), static_cast<int>(crash_note->frames.size()));
  ::_exit(1);
}

}  // namespace

bool is_fatal(const model::Failure& failure) {
  if (failure.survived) return false;
  return failure.property == crash_property || failure.property == hang_property ||
         failure.property == leak_property;
}

bool under_debugger() {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("TracerPid:")) return line != "TracerPid:\t0";
  }
  return false;
}

void prepare_for_crashes() {
  void* frame = nullptr;
  ::backtrace(&frame, 1);  // The first call loads the unwinder.
}

void note_crashes_in(CrashNote& note) {
  constexpr rlim_t largest_stack = rlim_t{1} << 30;
  constexpr rlim_t largest_frame = rlim_t{16} << 20;
  rlimit limit = {};
  ::getrlimit(RLIMIT_STACK, &limit);
  crash_note = &note;
  noting_process = ::getpid();
  stack_reach = std::min(limit.rlim_cur, largest_stack) + largest_frame;
  note_crashes_of_this_thread(0);

  struct sigaction action = {};
  action.sa_sigaction = note_crash;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND);
  for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP}) {
    ::sigaction(signal, &action, nullptr);
  }
}

void note_crashes_of_this_thread(unsigned index) {
  thread_index = index;
  if (stack_top != 0) return;
  stack_top = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  // The handler needs a stack of its own after an overflow. Only the pages that it uses take up
  // memory, so it is never given back.
  constexpr std::size_t spare_bytes = std::size_t{256} << 10;
  const stack_t spare = {::mmap(nullptr, spare_bytes, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0),
                         0, spare_bytes};
  if (spare.ss_sp != MAP_FAILED) ::sigaltstack(&spare, nullptr);
}

void die_if_leaking() {
  if (__lsan_do_recoverable_leak_check != nullptr && __lsan_do_recoverable_leak_check() != 0) {
    ::_exit(1);
  }
}

bool heap_has_grown() {
  static std::size_t most = 0;
  if (__sanitizer_get_current_allocated_bytes == nullptr) return false;
  const std::size_t now = __sanitizer_get_current_allocated_bytes();
  return now > std::exchange(most, std::max(most, now));
}

}  // namespace simcheck::detail::process
