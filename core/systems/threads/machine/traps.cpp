#include <fcntl.h>
#include <pthread.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <string_view>
#include <utility>

#include <simcheck/core/systems/threads/machine/fiber.hpp>
#include <simcheck/core/systems/threads/machine/traps.hpp>

namespace simcheck::detail::threads::machine {
namespace {

TrapHandlers trap_handlers = {};
std::array<struct sigaction, NSIG> earlier_actions = {};
bool traps_are_set = false;

int watchdog_signal() { return SIGRTMAX - 3; }

Address instruction_of(void* context) {
  mcontext_t& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
  return registers.gregs[REG_RIP];
#else
  return registers.pc;
#endif
}

/// After a call through a null or wild pointer there is no code to unwind from, so this takes the
/// call back and the caller is blamed.
void undo_wild_call([[maybe_unused]] void* context) {
#if defined(__x86_64__)
  greg_t* const registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  registers[REG_RIP] = *pointer_to<greg_t>(registers[REG_RSP]) - 1;
  registers[REG_RSP] += greg_t{sizeof(greg_t)};
#endif
}

void on_fatal_signal(int signal, siginfo_t* information, void* context) {
  const Address touched = address_of(information->si_addr);
  const bool in_step = watched_step.kernel_thread != 0;
  if (in_step && signal == SIGSEGV && touched == instruction_of(context)) undo_wild_call(context);
  trap_handlers.crashed(signal, instruction_of(context), touched);

  const struct sigaction& earlier = earlier_actions[signal];
  ::sigaction(signal, &earlier, nullptr);
  if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(signal, information, context);
  } else {
    std::raise(signal);
  }
}

void on_watchdog_signal(int /*signal*/, siginfo_t* /*information*/, void* context) {
  trap_handlers.blocked(instruction_of(context));
}

bool sleeps_in_kernel(pid_t thread) {
  std::array<char, 128> text = {};
  std::snprintf(text.data(), text.size(), "/proc/self/task/%d/stat", thread);
  const int file = ::open(text.data(), O_RDONLY | O_CLOEXEC);
  const ssize_t size = ::read(file, text.data(), text.size());
  ::close(file);
  const std::string_view status(text.data(), size > 0 ? size : 0);
  return status.substr(status.rfind(')') + 1).starts_with(" S");
}

/// Waiting for a disk is another state than sleeping, and so is waiting for a processor. A call
/// that sleeps gets half a second to end, as a short child process would. Once one has been given
/// up the search is inconclusive anyway, and later ones get little time.
void* watch_steps(void* /*nothing*/) {
  useconds_t pause = 100'000;
  constexpr int most_looks = 5;
  std::uint64_t last_number = 0;
  for (int looks = 0;;) {
    ::usleep(pause);
    const std::uint64_t number = watched_step.number;
    const pid_t thread = watched_step.kernel_thread;
    if (std::exchange(last_number, number) != number || thread == 0) {
      looks = 0;
    } else if (sleeps_in_kernel(thread) && ++looks == most_looks) {
      ::tgkill(::getpid(), thread, watchdog_signal());
      pause = 500;
    }
  }
}

void start_watchdog() {
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t watchdog = {};
  if (::pthread_create(&watchdog, nullptr, watch_steps, nullptr) != 0) {
    refuse_program("cannot start a thread; is `ulimit -u` too low?");
  }
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

/// The handlers leave for the harness and never return, so they must not block their signal.
void handle(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action = {};
  struct sigaction earlier = {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  ::sigaction(signal, &action, &earlier);
  if (earlier.sa_sigaction != handler) earlier_actions[signal] = earlier;
}

}  // namespace

void use_spare_stack_for_signals() {
  // Reading debugging information for a report takes a good deal of stack.
  constexpr std::size_t size = std::size_t{1} << 20;
  const stack_t spare = {new char[size], 0, size};
  ::sigaltstack(&spare, nullptr);
}

void set_traps(TrapHandlers handlers) {
  if (std::exchange(traps_are_set, true)) return;
  [[maybe_unused]] static const int once = ::pthread_atfork({}, {}, [] { traps_are_set = false; });
  trap_handlers = handlers;
  use_spare_stack_for_signals();
  for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP}) {
    handle(signal, on_fatal_signal);
  }
  handle(watchdog_signal(), on_watchdog_signal);
  if (!under_debugger()) start_watchdog();
}

}  // namespace simcheck::detail::threads::machine
