#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include <algorithm>
#include <bit>

#include <simcheck/core/systems/programs/os/calls.hpp>

namespace simcheck::detail::os {
namespace {

bool is_signal(int number) { return number > 0 && number < NSIG; }

std::uint64_t pending_for(const Thread& thread) {
  std::uint64_t set = 0;
  for (const siginfo_t& signal : thread.signals) set |= bit_of(signal.si_signo);
  for (const siginfo_t& signal : thread.process->signals) set |= bit_of(signal.si_signo);
  return set;
}

/// The real kernel keeps the action, to build the handler's frame. We keep a copy.
Result set_action(Context& context) {
  Caller& caller = caller_of(context);
  const std::optional<SignalAction> action = context.memory.load<SignalAction>(context.argument(1));
  const std::int64_t result =
      caller.thread.tracee.perform(SYS_rt_sigaction, context.call.arguments);
  if (result == 0 && action) caller.own_process().actions.at(context.argument<int>(0)) = *action;
  return Result::of(result);
}

Result set_mask(Context& context) {
  const tracer::Tracee& tracee = caller_of(context).thread.tracee;
  const std::uint64_t old = tracee.signal_mask();
  if (context.argument(1) != 0) {
    const std::optional<std::uint64_t> set =
        context.memory.load<std::uint64_t>(context.argument(1));
    const int how = context.argument<int>(0);
    if (!set || how < SIG_BLOCK || how > SIG_SETMASK) return Result::error(set ? EINVAL : EFAULT);
    tracee.set_signal_mask(how == SIG_SETMASK ? *set
                                              : (how == SIG_BLOCK ? old | *set : old & ~*set));
  }
  return context.argument(2) == 0 ? Result::of(0) : context.give(2, old);
}

Result signal_processes(Context& context) {
  Caller& caller = caller_of(context);
  const int which = context.argument<int>(0);
  const int signal = context.argument<int>(1);
  if (signal != 0 && !is_signal(signal)) return Result::error(EINVAL);
  const Process& sender = caller.own_process();
  bool found = false;
  for (Process& process : caller.machine.processes()) {
    const int group = which == 0 ? sender.group : -which;
    const bool is_meant = which > 0 ? process.id == which
                                    : (which == -1 ? &process != &sender : process.group == group);
    if (!is_meant || process.reaped) continue;
    found = true;
    if (signal != 0) send_signal(caller.machine, process, make_signal(signal, SI_USER, sender.id));
  }
  return Result::error(found ? 0 : ESRCH);
}

Result signal_thread(Context& context) {
  Caller& caller = caller_of(context);
  const std::size_t first = context.call.number == SYS_tgkill ? 1 : 0;
  const int signal = context.argument<int>(first + 1);
  if (signal != 0 && !is_signal(signal)) return Result::error(EINVAL);
  for (Process& process : caller.machine.processes()) {
    if (first == 1 && process.id != context.argument<int>(0)) continue;
    const auto thread =
        std::ranges::find(process.threads, context.argument<int>(first), &Thread::id);
    if (thread == process.threads.end() || thread->state == Thread::State::ended) continue;
    if (signal == 0) return Result::of(0);
    send_signal(caller.machine, process, make_signal(signal, SI_TKILL, context.process.id),
                &*thread);
    return Result::of(0);
  }
  return Result::error(ESRCH);
}

Result wait_for_signal(Context& context) {
  const std::optional<std::uint64_t> set = context.memory.load<std::uint64_t>(context.argument(0));
  if (!set) return Result::error(EFAULT);
  if (const std::optional<siginfo_t> signal = take_signal(caller_of(context).thread, *set)) {
    const bool stored = context.argument(1) == 0 || context.give(1, *signal).succeeded();
    return stored ? Result::of(signal->si_signo) : Result::error(EFAULT);
  }
  if (context.argument(2) == 0) return Result::blocked();
  const Nanoseconds timeout = net::read_length(context.memory, context.argument(2));
  if (timeout < 0) return Result::of(timeout);
  const Nanoseconds deadline = net::after(*context.call.started, timeout);
  return context.host.clock().monotonic() < deadline ? Result::blocked(deadline)
                                                     : Result::error(EAGAIN);
}

class SignalFile final : public net::Pollable {
 public:
  explicit SignalFile(int flags) : Pollable(O_RDWR | (flags & SFD_NONBLOCK)) {}

  Result read(Context& context, const sys::Buffers& buffers) override {
    if (buffers.size() < sizeof(signalfd_siginfo)) return Result::error(EINVAL);
    const std::optional<siginfo_t> signal = take_signal(caller_of(context).thread, set);
    if (!signal) return Result::blocked();
    ++taken_;
    signalfd_siginfo told = {};
    told.ssi_signo = static_cast<std::uint32_t>(signal->si_signo);
    told.ssi_code = signal->si_code;
    told.ssi_pid = static_cast<std::uint32_t>(signal->si_pid);
    told.ssi_uid = signal->si_uid;
    told.ssi_status = signal->si_status;
    const bool stored = buffers.scatter({reinterpret_cast<const char*>(&told), sizeof told});
    return stored ? Result::of(sizeof told) : Result::error(EFAULT);
  }

  [[nodiscard]] std::uint32_t readiness(Context& context) const override {
    return (pending_for(caller_of(context).thread) & set) != 0 ? POLLIN : 0;
  }

  [[nodiscard]] net::Edges edges(Context& context) const override {
    return {taken_ + std::popcount(pending_for(caller_of(context).thread) & set), 0};
  }

  std::uint64_t set = 0;

 private:
  std::uint64_t taken_ = 0;
};

Result open_signal_file(Context& context) {
  const int flags = context.call.number == SYS_signalfd4 ? context.argument<int>(3) : 0;
  const std::optional<std::uint64_t> set = context.memory.load<std::uint64_t>(context.argument(1));
  if (!set) return Result::error(EFAULT);
  auto number = context.argument<int>(0);
  if (number == -1) {
    number =
        static_cast<int>(net::install(context, std::make_shared<SignalFile>(flags), flags).value);
  }
  auto* file = context.process.descriptors.find_as<SignalFile>(number);
  if (file == nullptr) return Result::error(EINVAL);
  file->set = *set;
  return Result::of(number);
}

Nanoseconds time_to_alarm(Context& context) {
  const Nanoseconds at = caller_of(context).own_process().alarm_at;
  return at == sys::forever ? 0
                            : std::max<Nanoseconds>(at - context.host.clock().monotonic(), 1000);
}

void set_alarm(Context& context, Nanoseconds delay, Nanoseconds interval) {
  Process& process = caller_of(context).own_process();
  process.alarm_at =
      delay == 0 ? sys::forever : net::after(context.host.clock().monotonic(), delay);
  process.alarm_interval = interval;
}

Result set_alarm_in_seconds(Context& context) {
  const Nanoseconds left = time_to_alarm(context);
  set_alarm(context, context.argument<unsigned>(0) * net::second, 0);
  return Result::of(left == 0 ? 0
                              : std::max<Nanoseconds>((left + (net::second / 2)) / net::second, 1));
}

Result use_interval_timer(Context& context) {
  constexpr Nanoseconds microsecond = 1000;
  if (context.argument<int>(0) != ITIMER_REAL)
    return Result::not_modelled("timers of processor time");
  const bool sets = context.call.number == SYS_setitimer;
  const Address old = context.argument(sets ? 2 : 1);
  const Nanoseconds interval = caller_of(context).own_process().alarm_interval;
  const Nanoseconds left = time_to_alarm(context);
  if (sets) {
    const Address given = context.argument(1);
    const Nanoseconds period = net::read_length(context.memory, given, microsecond);
    const Nanoseconds delay =
        net::read_length(context.memory, given + sizeof(timeval), microsecond);
    if (period < 0 || delay < 0) return Result::of(std::min(period, delay));
    set_alarm(context, delay, period);
  }
  const bool stored =
      old == 0 || (net::write_length(context.memory, old, interval, microsecond) &&
                   net::write_length(context.memory, old + sizeof(timeval), left, microsecond));
  return Result::error(stored ? 0 : EFAULT);
}

}  // namespace

void add_signal_calls(sys::Table& table) {
  table.add(SYS_rt_sigaction, set_action);
  table.add(SYS_rt_sigprocmask, set_mask);
  table.add(SYS_rt_sigpending, [](Context& context) {
    return context.give(0, pending_for(caller_of(context).thread));
  });
  table.add(SYS_rt_sigtimedwait, wait_for_signal);
  for (const int number : {SYS_pause, SYS_rt_sigsuspend}) {
    table.add(number, [](Context&) { return Result::blocked(); });
  }
  table.add(SYS_kill, signal_processes);
  table.add(SYS_tkill, signal_thread);
  table.add(SYS_tgkill, signal_thread);
  table.add(SYS_signalfd, open_signal_file);
  table.add(SYS_signalfd4, open_signal_file);
  table.add(SYS_alarm, set_alarm_in_seconds);
  table.add(SYS_setitimer, use_interval_timer);
  table.add(SYS_getitimer, use_interval_timer);
}

}  // namespace simcheck::detail::os
