#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include <simcheck/core/systems/linux/files/disk_file.hpp>
#include <simcheck/core/systems/programs/os/calls.hpp>

// Which thread runs, and what becomes of its calls.
namespace simcheck::detail::os {
namespace {

bool is_one_of(std::int64_t number, std::initializer_list<std::int64_t> numbers) {
  return std::ranges::find(numbers, number) != numbers.end();
}

bool is_sleep(const sys::Call& call) {
  return is_one_of(call.number, {SYS_nanosleep, SYS_clock_nanosleep});
}

bool is_sync(const sys::Call& call) {
  return is_one_of(call.number, {SYS_fsync, SYS_fdatasync, SYS_msync, SYS_sync, SYS_syncfs});
}

bool changes_disk(const Process& process, const sys::Call& call) {
  if (is_one_of(call.number, {SYS_write, SYS_writev, SYS_pwrite64, SYS_pwritev, SYS_ftruncate})) {
    return process.descriptors.find_as<sys::DiskFile>(static_cast<int>(call.arguments[0])) !=
           nullptr;
  }
  return is_sync(call) || is_one_of(call.number, {SYS_rename, SYS_renameat, SYS_renameat2,
                                                  SYS_unlink, SYS_unlinkat});
}

/// Whether a call only found out that there is nothing to do yet.
bool is_fruitless(const sys::Call& call, std::int64_t result) {
  return result == -EAGAIN || result == -ETIMEDOUT || result == -ECONNREFUSED ||
         (result == 0 &&
          is_one_of(call.number, {SYS_sched_yield, SYS_poll, SYS_ppoll, SYS_select, SYS_pselect6,
                                  SYS_epoll_wait, SYS_epoll_pwait, SYS_wait4, SYS_nanosleep,
                                  SYS_clock_nanosleep, SYS_clock_gettime}));
}

bool raises_sigpipe(const sys::Call& call) {
  if (call.number == SYS_sendto) return (call.arguments[3] & MSG_NOSIGNAL) == 0;
  if (call.number == SYS_sendmsg) return (call.arguments[2] & MSG_NOSIGNAL) == 0;
  return is_one_of(call.number, {SYS_write, SYS_writev, SYS_sendfile});
}

/// The tracee opens the file that we have open, under the name that /proc gives it.
Result map_for(Caller& caller, int descriptor) {
  const bool may_store = (::fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDWR;
  const std::int64_t address =
      caller.thread.tracee.map_file(fmt::format("/proc/{}/fd/{}", ::getpid(), descriptor),
                                    may_store ? O_RDWR : O_RDONLY, caller.call.arguments);
  if (address >= 0) caller.host.note_mapping(caller, static_cast<Address>(address));
  return Result::of(address);
}

}  // namespace

void Machine::wake(Thread& thread) {
  if (thread.state != Thread::State::blocked) return;
  thread.state = Thread::State::ready;
  ready_.push_back(&thread);
}

void Machine::wake_all() {
  for (Process& process : processes_) {
    for (Thread& thread : process.threads) wake(thread);
  }
}

/// Nothing records what a call waits for. Trying it again is cheap, since it needs no tracee.
void Machine::wake_watchers() {
  changed_ = stack().changed = false;
  for (Process& process : processes_) {
    for (Thread& thread : process.threads) {
      if (thread.call && !thread.futex && !is_sleep(*thread.call)) wake(thread);
    }
  }
}

void Machine::wake_those_due() {
  const Nanoseconds now = node_clock_->monotonic_at(surroundings_->network.now());
  if (now < next_wake_) return;
  for (Process& process : processes_) {
    if (process.alarm_at <= now) {
      process.alarm_at =
          process.alarm_interval == 0 ? sys::forever : net::after(now, process.alarm_interval);
      send_signal(*this, process, make_signal(SIGALRM, SI_KERNEL, 0));
    }
    for (Thread& thread : process.threads) {
      if (thread.wake_at > now) continue;
      if (thread.state == Thread::State::delayed) thread.state = Thread::State::blocked;
      wake(thread);
    }
  }
}

Nanoseconds Machine::next_wake() const {
  const bool has_work = !ready_.empty() || changed_ || stack().changed;
  return has_work ? surroundings_->network.now() : node_clock_->true_time_of(next_wake_);
}

Nanoseconds Machine::end_of_longest_sleep() const {
  Nanoseconds end = 0;
  for (const Process& process : processes_) {
    for (const Thread& thread : process.threads) {
      if (thread.state != Thread::State::blocked || !thread.call) continue;
      if (!is_sleep(*thread.call) || thread.wake_at == sys::forever) continue;
      end = std::max(end, node_clock_->true_time_of(thread.wake_at));
    }
  }
  return end;
}

Thread* Machine::next_thread() {
  if (changed_ || stack().changed) wake_watchers();
  if (ready_.empty()) return nullptr;
  const auto next = ready_.begin() + std::ptrdiff_t(surroundings_->schedule.pick(ready_.size()));
  Thread* const thread = *next;
  ready_.erase(next);
  return thread;
}

void Machine::run() {
  // Threads that only ever wake each other would stop the clock, so after many turns time passes.
  constexpr int turns_in_an_instant = 1000;
  wake_those_due();
  forget_the_dead();
  for (int turns = 0; !surroundings_->is_over() && !disk_->fenced(); ++turns) {
    Thread* const thread = next_thread();
    if (thread == nullptr) break;
    if (turns < turns_in_an_instant) {
      take_turn(*thread);
    } else {
      delay(*thread, net::millisecond);
    }
    surroundings_->journal.claim_events(node_);
    forget_the_dead();
  }
  next_wake_ = sys::forever;
  for (const Process& process : processes_) {
    if (!process.has_ended()) next_wake_ = std::min(next_wake_, process.alarm_at);
    for (const Thread& thread : process.threads) {
      if (thread.state != Thread::State::ended) next_wake_ = std::min(next_wake_, thread.wake_at);
    }
  }
}

void Machine::take_turn(Thread& thread) {
  thread.wake_at = sys::forever;
  while (thread.state == Thread::State::ready && !surroundings_->is_over() && !disk_->fenced()) {
    model::report_progress(*surroundings_->step);
    if (thread.process->stopped) {
      thread.state = Thread::State::blocked;  // SIGCONT wakes it.
      return;
    }
    if (!thread.call && (!run_to_next_call(thread) || is_held_up(thread))) return;
    if (thread.call && !conclude(thread, attempt(thread))) return;
  }
}

/// False if the thread has ended, or can go no further.
bool Machine::run_to_next_call(Thread& thread) {
  // A loop on the clock makes a call after this many readings, and so gives the others a turn.
  constexpr std::int64_t readings_in_a_turn = 2000;
  deliver_signals(*this, thread);
  if (thread.state == Thread::State::ended) return false;
  if (thread.process->stopped) return true;
  monotonic();
  pages.clock().readings_left = readings_in_a_turn;
  switch (thread.tracee.run(surroundings_->spin_seconds)) {
    case tracer::Stop::call:
      thread.call = thread.tracee.call();
      ++surroundings_->calls;
      return true;
    case tracer::Stop::fault:
      take_fault(thread);
      return thread.state != Thread::State::ended;
    case tracer::Stop::spins:
      surroundings_->step->fail(
          hang_property,
          fmt::format("{} spins at {}: it has made no system call for {} seconds of processor time",
                      name_of(thread), thread.tracee.place(), surroundings_->spin_seconds),
          "a thread spins");
      return false;
    case tracer::Stop::gone:
      break;
  }
  surroundings_->abandon(name_of(thread) + " was killed from outside the simulation");
  return false;
}

void Machine::take_fault(Thread& thread) {
  const int signal = thread.tracee.fault().si_signo;
  std::string place = thread.tracee.place();
  SignalAction& action = thread.process->actions[signal];
  const bool is_handled =
      action.handler > SignalAction::ignore && thread.tracee.enter_fault_handler();
  if ((action.flags & SA_RESETHAND) != 0) action = {};
  if (!is_handled) end_process(*thread.process, signal, std::move(place));
}

/// Whether the call that the thread has just made must wait before it is attempted.
bool Machine::is_held_up(Thread& thread) {
  if (!thread.call) return false;
  const bool on_disk = changes_disk(*thread.process, *thread.call);
  surroundings_->activity += on_disk ? 1 : 0;
  std::optional<Nanoseconds> length = surroundings_->schedule.interruption(on_disk);
  if (is_sync(*thread.call)) length = std::max(length.value_or(0), surroundings_->sync_time);
  if (length) delay(thread, *length);
  return length.has_value();
}

void Machine::delay(Thread& thread, Nanoseconds length) {
  if (length == 0) {
    ready_.push_back(&thread);
    return;
  }
  thread.state = Thread::State::delayed;
  thread.wake_at = node_clock_->monotonic_at(surroundings_->network.now()) + length;
}

Result Machine::attempt(Thread& thread) {
  const std::uint64_t progress = thread.call->progress;
  Result result = as_caller(thread, *thread.call, [](Caller& caller) {
    use_mask_of_call(caller);
    Result answer = call_table().handle(caller);
    if (answer.kind == Result::Kind::mapped) return map_for(caller, static_cast<int>(answer.value));
    if (answer.kind != Result::Kind::native) return answer;
    // Nothing is ever handed to the real kernel. An msync of memory with no file has no effect.
    return caller.call.number == SYS_msync
               ? Result::of(0)
               : Result::not_modelled(sys::name_of_call(caller.call.number));
  });
  changed_ |= result.kind != Result::Kind::blocked || thread.call->progress != progress;
  return result;
}

/// False if the thread's turn is over.
bool Machine::conclude(Thread& thread, const Result& result) {
  if (thread.state == Thread::State::ended) return false;
  if (result.kind == Result::Kind::blocked) {
    thread.wake_at = result.value;
    deliver_signals(*this, thread);
    if (thread.state == Thread::State::ended) return false;
    if (!thread.call) return true;
    thread.state = Thread::State::blocked;
    thread.effort = 0;
    thread.busy_since.reset();
    return false;
  }
  if (result.kind == Result::Kind::not_modelled && result.value == 0) {
    surroundings_->journal.note(node_, fmt::format("{} needs {}", name_of(thread), result.what));
    surroundings_->abandon(fmt::format("a program needs what is not modelled: {}", result.what));
    return false;
  }
  if (result.kind == Result::Kind::not_modelled) {
    surroundings_->step->assumption(Word::intern(
        fmt::format("{} for {}", ::strerrorname_np(static_cast<int>(-result.value)), result.what)));
  }
  const sys::Call call = *std::exchange(thread.call, std::nullopt);
  thread.tracee.set_result(result.value);
  if (thread.usual_mask) thread.tracee.set_signal_mask(*std::exchange(thread.usual_mask, {}));
  if (result.value == -EPIPE && raises_sigpipe(call)) {
    send_signal(*this, *thread.process, make_signal(SIGPIPE, SI_USER, thread.process->id), &thread);
  }
  return !has_worked_enough(thread, call, result.value);
}

/// A thread that polls in a loop must let time pass, or what it polls for would never happen. Its
/// pauses grow with the time that it has been busy, so that a long loop takes few calls.
bool Machine::has_worked_enough(Thread& thread, const sys::Call& call, std::int64_t result) {
  // Twenty fruitless calls in a row are a loop. Python starts up within the 5,000 of other kinds.
  constexpr std::uint32_t most_effort = 5000;
  constexpr Nanoseconds shortest_pause = 20'000;
  constexpr Nanoseconds longest_pause = net::second;
  const bool yields = std::exchange(yields_, false);
  thread.effort += is_fruitless(call, result) ? most_effort / 20 : 1;
  if (thread.effort < most_effort && pages.clock().readings_left >= 0) {
    if (yields) delay(thread, 0);
    return yields;
  }
  const Nanoseconds now = node_clock_->monotonic_at(surroundings_->network.now());
  if (!thread.busy_since) thread.busy_since = now;
  thread.effort = 0;
  pages.clock().readings_left = 0;
  delay(thread, std::max(monotonic() - now, std::clamp((now - *thread.busy_since) / 16,
                                                       shortest_pause, longest_pause)));
  return true;
}

}  // namespace simcheck::detail::os
