#include <sys/syscall.h>

#include <algorithm>

#include <simcheck/core/systems/programs/os/calls.hpp>

// Signals wait in our own queues. The real kernel sees one only at the moment when it is to build
// the frame of a handler, so a signal never arrives anywhere but at a system call.
namespace simcheck::detail::os {
namespace {

bool is_ignored_by_default(int signal) {
  return signal == SIGCHLD || signal == SIGURG || signal == SIGWINCH || signal == SIGCONT;
}

bool stops_by_default(int signal) {
  return signal == SIGSTOP || signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

std::optional<siginfo_t> take_lowest(std::vector<siginfo_t>& pending, std::uint64_t set) {
  auto lowest = pending.end();
  for (auto signal = pending.begin(); signal != pending.end(); ++signal) {
    if ((bit_of(signal->si_signo) & set) == 0) continue;
    if (lowest == pending.end() || signal->si_signo < lowest->si_signo) lowest = signal;
  }
  if (lowest == pending.end()) return std::nullopt;
  const siginfo_t taken = *lowest;
  pending.erase(lowest);
  return taken;
}

/// A signal for the whole process goes to its first thread, unless that blocks it.
std::optional<siginfo_t> take_unblocked(Thread& thread) {
  const std::uint64_t unblocked = ~thread.tracee.signal_mask();
  if (auto signal = take_lowest(thread.signals, unblocked)) return signal;
  const Thread& first = thread.process->threads.front();
  const bool defers = &thread != &first && first.state != Thread::State::ended;
  return take_lowest(thread.process->signals,
                     defers ? unblocked & first.tracee.signal_mask() : unblocked);
}

bool may_restart(const Thread& thread) {
  constexpr std::array never = {
      SYS_poll,          SYS_ppoll,           SYS_select,       SYS_pselect6,
      SYS_epoll_wait,    SYS_epoll_pwait,     SYS_epoll_pwait2, SYS_pause,
      SYS_rt_sigsuspend, SYS_rt_sigtimedwait, SYS_nanosleep,    SYS_clock_nanosleep};
  const bool has_timeout = thread.wake_at != sys::forever;
  return !has_timeout && std::ranges::count(never, thread.call->number) == 0;
}

void tell_rest_of_sleep(Machine& machine, const Thread& thread) {
  const sys::Call& call = *thread.call;
  Address rest = call.number == SYS_nanosleep ? call.arguments[1] : 0;
  if (call.number == SYS_clock_nanosleep && (call.arguments[1] & TIMER_ABSTIME) == 0) {
    rest = call.arguments[3];
  }
  if (rest == 0) return;
  tracer::TraceeMemory memory(thread.tracee.process_id());
  static_cast<void>(net::write_length(memory, rest, thread.wake_at - machine.clock().monotonic()));
}

void interrupt_call(Machine& machine, Thread& thread, const SignalAction& action) {
  const sys::Call& call = *thread.call;
  if (call.progress > 0) {
    thread.tracee.set_result(static_cast<std::int64_t>(call.progress));
  } else if ((action.flags & SA_RESTART) != 0 && may_restart(thread)) {
    thread.tracee.repeat(call);
  } else {
    tell_rest_of_sleep(machine, thread);
    thread.tracee.set_result(-EINTR);
  }
  thread.call.reset();
  thread.futex.reset();
  thread.wake_at = sys::forever;
}

/// The child of `vfork` is using the thread's stack.
bool awaits_vfork(const Thread& thread) {
  return thread.call && (thread.call->number == SYS_vfork || thread.call->number == SYS_clone);
}

}  // namespace

siginfo_t make_signal(int signal, int code, int sender) {
  siginfo_t information = {};
  information.si_signo = signal;
  information.si_code = code;
  information.si_pid = sender;
  information.si_uid = sender != 0 ? tracer::user_id : 0;
  return information;
}

void send_signal(Machine& machine, Process& process, const siginfo_t& signal, Thread* thread) {
  constexpr int first_queued_signal = 32;
  if (process.has_ended()) return;
  if (signal.si_signo == SIGKILL) {
    machine.end_process(process, SIGKILL);
    return;
  }
  if (signal.si_signo == SIGCONT) process.stopped = false;
  std::vector<siginfo_t>& pending = thread != nullptr ? thread->signals : process.signals;
  if (signal.si_signo >= first_queued_signal ||
      std::ranges::count(pending, signal.si_signo, &siginfo_t::si_signo) == 0) {
    pending.push_back(signal);
  }
  for (Thread& each : process.threads) machine.wake(each);
}

std::optional<siginfo_t> take_signal(Thread& thread, std::uint64_t set) {
  const std::optional<siginfo_t> own = take_lowest(thread.signals, set);
  return own ? own : take_lowest(thread.process->signals, set);
}

void deliver_signals(Machine& machine, Thread& thread) {
  Process& process = *thread.process;
  while (!(thread.signals.empty() && process.signals.empty()) && !awaits_vfork(thread)) {
    const std::optional<siginfo_t> signal = take_unblocked(thread);
    if (!signal) return;
    const int number = signal->si_signo;
    SignalAction& action = process.actions[number];
    if (action.handler == SignalAction::ignore) continue;
    if (action.handler == SignalAction::by_default) {
      process.stopped |= stops_by_default(number);
      if (is_ignored_by_default(number) || stops_by_default(number)) continue;
      machine.end_process(process, number);
      return;
    }
    if (thread.call) interrupt_call(machine, thread, action);
    if ((action.flags & SA_RESETHAND) != 0) action = {};
    if (!thread.tracee.enter_handler(*signal, std::exchange(thread.usual_mask, {}))) {
      machine.end_process(process, SIGSEGV);  // There was no room for the frame.
      return;
    }
  }
}

void use_mask_of_call(Caller& caller) {
  Address address = 0;
  switch (caller.call.number) {
    case SYS_rt_sigsuspend:
      address = caller.argument(0);
      break;
    case SYS_ppoll:
      address = caller.argument(3);
      break;
    case SYS_epoll_pwait:
    case SYS_epoll_pwait2:
      address = caller.argument(4);
      break;
    case SYS_pselect6:  // Its last argument points to the mask's address and size.
      if (caller.argument(5) != 0)
        address = caller.memory.load<Address>(caller.argument(5)).value_or(0);
      break;
    default:
      break;
  }
  if (address == 0 || caller.thread.usual_mask) return;
  if (const std::optional<std::uint64_t> mask = caller.memory.load<std::uint64_t>(address)) {
    caller.thread.usual_mask = caller.thread.tracee.signal_mask();
    caller.thread.tracee.set_signal_mask(*mask);
  }
}

}  // namespace simcheck::detail::os
