#include <asm/prctl.h>
#include <sys/prctl.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <system_error>
#include <utility>

#include <simcheck/core/systems/programs/tracer/session.hpp>

namespace simcheck::detail::tracer {

namespace {

bool has_traps = false;
struct sigaction usual_on_fault;

}  // namespace

void SameTraps::begin() {
  // The handler is the whole process's, so no other thread may be there to meet it.
  if (has_traps || __libc_single_threaded == 0) return;
  has_traps = true;
  struct sigaction action = {};
  action.sa_handler = [](int /*signal*/) { end(); };
  action.sa_flags = SA_ONSTACK;
  ::sigaction(SIGSEGV, &action, &usual_on_fault);
  ::prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
  ::syscall(SYS_arch_prctl, ARCH_SET_CPUID, 0);
}

bool SameTraps::end() {
  if (!std::exchange(has_traps, false)) return false;
  ::prctl(PR_SET_TSC, PR_TSC_ENABLE);
  ::syscall(SYS_arch_prctl, ARCH_SET_CPUID, 1);
  ::sigaction(SIGSEGV, &usual_on_fault, nullptr);
  return true;
}

Ticker::Ticker() {
  // Debuggers pass this signal on in silence, and its default action is to do nothing.
  constexpr int tick = SIGURG;
  struct sigaction action = {};
  action.sa_handler = [](int /*signal*/) {};
  ::sigaction(tick, &action, nullptr);

  sigevent event = {};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = tick;
  event._sigev_un._tid = ::gettid();
  if (::timer_create(CLOCK_MONOTONIC, &event, &timer_) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot create a timer");
  }
  constexpr timespec period = {0, 100'000'000};
  constexpr itimerspec setting = {period, period};
  ::timer_settime(timer_, 0, &setting, nullptr);
}

Ticker::~Ticker() { ::timer_delete(timer_); }

OneCore::OneCore() {
  const int core = ::sched_getcpu();
  if (core < 0 || ::sched_getaffinity(0, sizeof before_, &before_) != 0) return;
  if (CPU_COUNT(&before_) == 1) return;
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(core, &only);
  changed_ = ::sched_setaffinity(0, sizeof only, &only) == 0;
}

OneCore::~OneCore() {
  if (changed_) ::sched_setaffinity(0, sizeof before_, &before_);
}

}  // namespace simcheck::detail::tracer
