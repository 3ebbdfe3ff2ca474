#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/threads/findings.hpp>
#include <simcheck/core/systems/threads/machine/traps.hpp>
#include <simcheck/core/systems/threads/runtime.hpp>

namespace simcheck::detail::threads {
namespace {

constexpr Nanoseconds microsecond = 1000;
constexpr Nanoseconds millisecond = 1000 * microsecond;

/// A calm run stays with one thread for this many steps. Most tests' threads end or block sooner.
constexpr std::uint32_t longest_streak = 256;

/// A step passes this many scheduling points if its thread is the only one, or if the run has come
/// to its fair end. With the default `max_steps`, a run may thus take ten million operations.
constexpr std::int64_t time_slice = 1000;

/// When only spinning threads are left, each round lets them go on for 16 times as long as the
/// last. The clock moves after two rounds. All rounds together are half a million operations. They
/// are few, since each adds steps that the shrinker must try to remove, at that cost for each try.
constexpr std::int64_t first_idle_round = 120;
constexpr int idle_rounds_before_clock = 2;
constexpr int most_idle_rounds = 4;

/// What partial-order reduction knows the clock as. No variable has this address.
constexpr std::uint64_t clock_object = 1;

constexpr auto note_position = [](const auto& alarm, std::size_t position) {
  alarm.thread->alarm_position = position;
};

std::uint64_t wait_span_of(const Thread& thread) { return base::combine(thread.name.key(), 1); }

}  // namespace

void Runtime::begin_step(Step& step) {
  step_ = &step;
  progress_before_step_ = progress_;
  // Work takes time. It takes ever more, so that a busy thread cannot keep a sleeper from waking.
  if (must_be_fair())
    now_ += static_cast<Nanoseconds>(steps_ - options_->max_steps) * 10 * microsecond;
}

void Runtime::run(Thread& thread, Step& step) {
  SIMCHECK_ASSERT(thread.is_ready() && !over_);
  begin_step(step);
  streak_ = &thread == last_ ? streak_ + 1 : 1;
  last_ = &thread;
  points_left_ = time_slice;
  ready_in_order_.move_to_back(thread);
  feed.note_change(thread.index + 1);

  machine::watched_step.begin(thread.fiber->kernel_thread());
  thread.fiber->resume();
  machine::watched_step.end();
  end_step();
}

void Runtime::move_clock(Step& step) {
  SIMCHECK_ASSERT(clock_can_move());
  const Nanoseconds deadline = std::max(now_, next_deadline());
  if (!ready_.empty()) held_up_ += deadline - now_;
  now_ = deadline;
  begin_step(step);
  step.writes(clock_object);
  last_ = nullptr;
  while (clock_is_due()) {
    Thread& thread = next_sleeper();
    if (thread.wait.object != nullptr) step.writes(thread.wait.object->address);
    if (Trace* trace = step.trace()) trace->mark(thread.name, "timer");
    wake(thread);
    thread.timed_out = true;
  }
  release_parked(0);
  end_step();
}

void Runtime::end_step() {
  ++steps_;
  if (over_ || step_->failed()) return;
  if (progress_ != progress_before_step_) {
    idle_rounds_ = 0;
    release_parked(0);
  }
  const bool clock_goes_first =
      clock_is_due() || (!alarms_.empty() && idle_rounds_ >= idle_rounds_before_clock);
  if (ready_.empty() && !parked_.empty() && !clock_goes_first) {
    if (idle_rounds_ == most_idle_rounds) {
      report_endless_spinning(*this);
      return;
    }
    std::int64_t spinners = 0;
    for (auto thread = parked_.begin(); thread != parked_.end(); ++thread) ++spinners;
    release_parked(1 + ((first_idle_round << (4 * idle_rounds_++)) / spinners));
  }
  if (ready_.empty() && alarms_.empty()) {
    report_deadlock(*this);
  } else if (steps_ == 2 * std::uint64_t{options_->max_steps}) {
    report_overrun(*this);
  }
}

void Runtime::release_parked(std::int64_t free_points) {
  while (!parked_.empty()) {
    parked_.front().spin.free_points = free_points;
    make_ready(parked_.front());
  }
}

bool Runtime::clock_can_move() const {
  if (alarms_.empty() || over_) return false;
  if (ready_.empty() || clock_is_due()) return true;
  const Thread& sleeper = next_sleeper();
  // To wake a thread that polls, when nothing has changed, would only make runs endless.
  if (sleeper.spin.polls(progress_)) return false;
  const bool sleeps = sleeper.wait.object == nullptr && sleeper.wait.thread == nullptr;
  const Nanoseconds limit = sleeps ? options_->early_sleep_ms : options_->early_timeout_ms;
  return next_deadline() - now_ <= (limit * millisecond) - held_up_;
}

Thread* Runtime::running_on() const {
  const bool goes_on = last_ != nullptr && last_->is_ready() && streak_ < longest_streak &&
                       last_->next.kind != Operation::Kind::yield && !must_be_fair();
  return goes_on ? last_ : nullptr;
}

Thread* Runtime::thread_named(Word name) const {
  Thread* const* const found = names_.find(name);
  return found != nullptr ? *found : nullptr;
}

machine::Stack Runtime::stack_of(Thread& thread) {
  if (&thread == own_thread) return machine::capture_stack(thread.caller);
  SIMCHECK_ASSERT(own_thread == nullptr);
  machine::Stack stack;
  if (!thread.started || thread.state == Thread::State::ended) return stack;
  thread.wanted_stack = &stack;
  thread.fiber->resume();
  return stack;
}

void Runtime::verify() const {
  std::size_t ready_threads = 0;
  std::size_t living_threads = 0;
  for (const std::unique_ptr<Thread>& thread : threads_) {
    living_threads += thread->state != Thread::State::ended ? 1 : 0;
    if (!thread->is_ready()) continue;
    ++ready_threads;
    SIMCHECK_ASSERT(thread->linked() && ready_[thread->ready_index] == thread.get());
  }
  SIMCHECK_ASSERT(ready_threads == ready_.size() && living_threads == living_);
  for (std::size_t i = 0; i < alarms_.size(); ++i) {
    const Thread& sleeper = *alarms_[i].thread;
    SIMCHECK_ASSERT(sleeper.state == Thread::State::blocked && sleeper.alarm_position == i);
  }
}

void Runtime::make_ready(Thread& thread) {
  thread.state = Thread::State::ready;
  thread.ready_index = static_cast<std::uint32_t>(ready_.size());
  ready_.push_back(&thread);
  ready_in_order_.move_to_back(thread);
  feed.note_change(thread.index + 1);
}

void Runtime::make_unready(Thread& thread, Thread::State state) {
  SIMCHECK_ASSERT(thread.is_ready());
  ready_[thread.ready_index] = ready_.back();
  ready_.back()->ready_index = thread.ready_index;
  ready_.pop_back();
  thread.unlink();
  thread.state = state;
  // Whatever makes it ready again, this was no preemption.
  last_ = nullptr;
}

void Runtime::suspend(Thread& thread) {
  thread.fiber->suspend();
  while (thread.wanted_stack != nullptr) [[unlikely]] {
    *std::exchange(thread.wanted_stack, nullptr) = machine::capture_stack(thread.caller);
    thread.fiber->suspend();
  }
  model::CurrentStep::active = step_;
}

void Runtime::point(Thread& thread, const Operation& operation, std::int64_t weight) {
  const Operation done = std::exchange(thread.next, operation);
  thread.spin.note_other_than_access();
  const auto site = static_cast<std::uint64_t>(thread.calls.site_of(thread.caller));
  const std::uint64_t key = (site << 32) + (operation.object ? operation.object->number : 0);
  if (thread.spin.note_point(key, progress_, thread.locks_held)) [[unlikely]] {
    if (passes_while_spinning(thread, weight)) return;
  }
  if (thread.is_ready() && (living_ == 1 || must_be_fair())) {
    // A slice that ended within a critical section would only make the other threads block.
    points_left_ -= weight;
    if (points_left_ > (thread.locks_held > 0 ? -time_slice : 0) && !step_->failed()) return;
  }
  if (done.object == nullptr && operation.object != nullptr && step_->trace() != nullptr) {
    // This step has no operation of its own to show where the thread is.
    step_->trace()->log("stops " + next_move_of(thread));
  }
  // The numbers of sites depend on earlier runs, which a scheduler must not.
  std::uint32_t& place = places_[site];
  if (place == 0) place = ++place_count_;
  thread.place = place;
  suspend(thread);
}

/// For a point that the thread has been at before. If it spins, it is parked until some thread has
/// made progress. A loop may also give up by itself, so the step can choose to spin on for a while.
bool Runtime::passes_while_spinning(Thread& thread, std::int64_t weight) {
  SpinDetector& spin = thread.spin;
  if (spin.free_points > 0 && !clock_is_due()) {
    spin.free_points -= weight;
    return true;
  }
  if (!spin.spins(thread.locks_held)) return spin.asked;
  const bool others_can_run = ready_.size() > 1 || progress_ != progress_before_step_;
  if (!std::exchange(spin.asked, true) && others_can_run && step_->flip("spins-on")) {
    spin.free_points = time_slice;
    return true;
  }
  if (step_->trace() != nullptr) narrate(thread, "spins");
  make_unready(thread, Thread::State::parked);
  parked_.move_to_back(thread);
  return false;
}

/// At the fair end of a run, a thread that polls while all others wait needs no step for each
/// sleep.
bool Runtime::sleeps_alone(const Wait& wait) {
  return must_be_fair() && wait.deadline != never && ready_.size() == 1 && parked_.empty() &&
         (alarms_.empty() || wait.deadline < next_deadline()) && --points_left_ > 0;
}

bool Runtime::block(Thread& thread, const Wait& wait) {
  if (wait.deadline <= now_) return false;
  if (sleeps_alone(wait)) {
    now_ = wait.deadline;
    thread.spin.note_timeout();
    return false;
  }
  make_unready(thread, Thread::State::blocked);
  thread.wait = wait;
  thread.timed_out = false;
  if (wait.object != nullptr) wait.object->waiters.move_to_back(thread);
  if (wait.deadline != never) {
    step_->reads(clock_object);
    alarms_.push({wait.deadline, &thread}, note_position);
  }
  if (Trace* trace = step_->trace()) {
    trace->begin(wait_span_of(thread), thread.name,
                 "wait for " + awaited_by(thread) + machine::place_of(stack_of(thread)),
                 SpanStyle::wait);
  }
  suspend(thread);
  if (thread.timed_out) thread.spin.note_timeout();
  return !thread.timed_out;
}

void Runtime::wake(Thread& thread) {
  SIMCHECK_ASSERT(thread.state == Thread::State::blocked);
  if (thread.wait.deadline != never) {
    step_->reads(clock_object);
    alarms_.remove(thread.alarm_position, note_position);
  }
  if (Trace* trace = step_->trace()) trace->end(wait_span_of(thread));
  make_ready(thread);
}

Nanoseconds Runtime::read_clock(Thread& thread) {
  // Reading the clock is a scheduling point only in a loop that does little else.
  const auto site = static_cast<std::uint64_t>(thread.calls.site_of(thread.caller));
  if (thread.spin.note_point(site << 32, progress_, thread.locks_held)) {
    thread.next = {"reads the clock", nullptr, Operation::Kind::yield};
    if (!passes_while_spinning(thread, 1) && !thread.is_ready()) suspend(thread);
  }
  step_->reads(clock_object);
  // A thread that spins alone soon reads times that are far apart.
  now_ += microsecond * (ready_.size() == 1 ? 1 + thread.spin.repeats() : 1);
  return now_;
}

Thread& Runtime::add_thread(Word name, void (*entry)(void*)) {
  constexpr std::size_t usual_threads = 8;
  threads_.reserve(usual_threads);
  ready_.reserve(usual_threads);
  Thread& thread = *threads_.emplace_back(std::make_unique<Thread>());
  thread.runtime = this;
  thread.name = name;
  thread.index = static_cast<std::uint16_t>(threads_.size() - 1);
  thread.fiber = &machine::Fiber::at(thread.index);
  thread.fiber->reset(entry, &thread);
  if (machine::under_debugger()) thread.fiber->show_name(name.text().c_str());
  names_[name] = &thread;
  ++living_;
  make_ready(thread);
  return thread;
}

void Runtime::enter(Thread& thread) {
  own_thread = &thread;
  model::CurrentStep::active = step_;
  thread.started = true;
  errno = 0;
}

void Runtime::end_thread(Thread& thread) {
  make_unready(thread, Thread::State::ended);
  --living_;
  note_progress();
  thread.fiber->suspend();
  std::abort();
}

void Runtime::end_process(Thread& thread) {
  over_ = true;
  thread.fiber->suspend();
  std::abort();
}

SyncObject& Runtime::object_at(Address address, const char* kind) {
  // The table has no key 0, and a null pointer must crash only where it is used.
  std::unique_ptr<SyncObject>& object = objects_[address + 1];
  if (object == nullptr) [[unlikely]] {
    object = std::make_unique<SyncObject>();
    object->address = address;
    object->number = ++object_count_;
    object->kind = kind;
  }
  return *object;
}

}  // namespace simcheck::detail::threads
