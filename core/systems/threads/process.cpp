#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/kernel/base/own_threads.hpp>
#include <simcheck/core/systems/threads/accesses.hpp>
#include <simcheck/core/systems/threads/current.hpp>
#include <simcheck/core/systems/threads/findings.hpp>
#include <simcheck/core/systems/threads/lifetime.hpp>
#include <simcheck/core/systems/threads/machine/modules.hpp>
#include <simcheck/core/systems/threads/machine/traps.hpp>
#include <simcheck/core/systems/threads/memory/heap.hpp>
#include <simcheck/core/systems/threads/memory/snapshot.hpp>
#include <simcheck/core/systems/threads/process.hpp>
#include <simcheck/core/systems/threads/runtime.hpp>

namespace simcheck::detail::threads {
namespace {

constexpr Word run_verb = "run";
constexpr Word wake_verb = "wake";

const Process* started_process = nullptr;

Action run_action(const Thread& thread) {
  Action action(run_verb, thread.name);
  action.handle = thread.index;
  return action;
}

Action wake_action(const Runtime& runtime) {
  Action action(wake_verb, runtime.next_sleeper().name);
  action.actor = "clock";
  return action;
}

/// The thread that a `run` action names; null for another action, or if it is not ready.
Thread* ready_thread_of(const Runtime& runtime, const Action& action) {
  if (!action.is(run_verb)) return nullptr;
  // The handle is only a short cut, since an action may come from a record or from another run.
  const Word name = action.arguments[0];
  const auto& threads = runtime.threads();
  Thread* const thread = action.handle < threads.size() && threads[action.handle]->name == name
                             ? threads[action.handle].get()
                             : runtime.thread_named(name);
  return thread != nullptr && thread->is_ready() ? thread : nullptr;
}

std::optional<scheduling::Intent> intent_of(const Runtime& runtime, scheduling::ActorNumber actor) {
  if (actor == Runtime::clock_actor) {
    return runtime.clock_can_move() ? std::optional(scheduling::Intent{}) : std::nullopt;
  }
  const Thread& thread = *runtime.threads()[actor - 1];
  if (!thread.is_ready()) return std::nullopt;
  // An exit that comes early hides whatever the other threads would have done.
  using enum Operation::Kind;
  const Operation& next = thread.next;
  return scheduling::Intent{next.object != nullptr ? next.object->number : 0, next.kind == write,
                            next.kind == yield || next.kind == exit, thread.place};
}

void state_assumptions(const Plan& plan, Step& step) {
  for (const Word name : {deadlock_finding, endless_finding, crash_finding, freed_finding,
                          double_free_finding, overflow_finding, misuse_finding}) {
    step.always(name, true);
  }
  if (plan.races) step.always(race_finding, true);
  if (step.number() > 0) return;
  step.assumption("memory is sequentially consistent");
  if (!plan.races) step.assumption("data races are harmless in themselves");
}

}  // namespace

Process::Process(Plan plan) : plan_(std::move(plan)) {}

Process::~Process() {
  if (runtime_ == nullptr) return;
  memory::Snapshot::instance().restore();
  heaps_used_ = std::max(heaps_used_, runtime_->threads().size());
  runtime_.reset();
  for (std::size_t i = 0; i < heaps_used_; ++i) memory::Heap::clear(i);
  started_process = nullptr;
  run_in_progress = false;
}

std::string Process::validate(const Plan& plan) {
  constexpr std::uint32_t most_steps = 1'000'000'000;
  if (plan.max_steps == 0 || plan.max_steps > most_steps) {
    return fmt::format("max_steps must be from 1 to {}", most_steps);
  }
  if (plan.cpus == 0) return "cpus must be at least 1";
  if (std::ranges::any_of(plan.suppress, &std::string::empty)) {
    return "an empty text in suppress would match every race; to mean that, set races=false";
  }
  return {};
}

void Process::start(std::function<void()> main, Step& step) {
  if (machine::known_code.program.size() == 0) {
    machine::refuse_program("to test real threads, call simcheck_use_threads(TARGET) in CMake");
  }
  if (started_process != nullptr && started_process != this) {
    throw std::logic_error("simcheck: only one model of real threads can run at a time");
  }
  base::has_own_threads = true;
  machine::set_traps({report_fatal_signal, report_blocked_call});
  // Making the first fiber tells libstdc++ that there are threads, which must not be undone.
  machine::Fiber::at(0);
  machine::program_globals();

  Nanoseconds now = 0;
  if (runtime_ == nullptr) {
    memory::Snapshot::instance().save();
  } else {
    now = runtime_->now();
    heaps_used_ = std::max(heaps_used_, runtime_->threads().size());
    memory::Snapshot::instance().restore();
  }
  started_process = this;
  run_in_progress = true;
  runtime_ = std::make_unique<Runtime>(plan_, now);
  start_main_thread(*runtime_, std::move(main));
  state_assumptions(plan_, step);
  if (!memory::Snapshot::instance().is_complete()) {
    step.inconclusive("too much was allocated before the test for each run to start afresh");
  }
  if (threads_started_outside_runs) {
    step.inconclusive(
        "a thread was started before the test began, as by a static constructor, and is not under "
        "the search's control");
  }
}

bool Process::ended() const { return runtime_ == nullptr || runtime_->over(); }

void Process::actions(Actions& enabled) const {
  if (ended()) return;
  if (runtime_->must_be_fair()) {
    if (const std::optional<Action> action = calm()) enabled.add(*action);
    return;
  }
  if (enabled.sought() != nullptr) {
    if (const Thread* thread = ready_thread_of(*runtime_, *enabled.sought())) {
      enabled.add(run_action(*thread));
    }
  } else if (enabled.wants(run_verb)) {
    for (const Thread* thread : runtime_->ready()) enabled.add(run_action(*thread));
  }
  if (runtime_->clock_can_move()) enabled.add(wake_action(*runtime_));
}

std::optional<Action> Process::calm() const {
  if (ended()) return std::nullopt;
  if (const Thread* thread = runtime_->running_on()) return run_action(*thread);
  if (!runtime_->ready().empty() && !runtime_->clock_is_due()) {
    return run_action(runtime_->longest_ready());
  }
  if (runtime_->clock_can_move()) return wake_action(*runtime_);
  return std::nullopt;
}

std::optional<Action> Process::draw(Scheduler& scheduler) const {
  if (ended()) return std::nullopt;
  const Runtime& runtime = *runtime_;
  const std::vector<Thread*>& ready = runtime.ready();
  if (runtime.must_be_fair() || ready.empty()) return calm();
  runtime.feed.note_change(Runtime::clock_actor);
  if (const auto actor = runtime.feed.choose(
          scheduler, [&runtime](auto number) { return intent_of(runtime, number); })) {
    return *actor == Runtime::clock_actor ? wake_action(runtime)
                                          : run_action(*runtime.threads()[*actor - 1]);
  }
  const std::size_t drawn =
      scheduler.random().below(ready.size() + (runtime.clock_can_move() ? 1 : 0));
  return drawn < ready.size() ? run_action(*ready[drawn]) : wake_action(runtime);
}

void Process::apply(const Action& action, Step& step) {
  SIMCHECK_ASSERT(!ended());
  const bool was_fair = runtime_->must_be_fair();
  take_turn(action, step);
  if (!was_fair && runtime_->must_be_fair() && !ended()) [[unlikely]] {
    step.warn(fmt::format(
        "some runs took more than {} steps, after which threads take fair turns and no other order "
        "is tried; --set max_steps=N moves that limit",
        plan_.max_steps));
  }
}

void Process::take_turn(const Action& action, Step& step) {
  Thread* const thread = ready_thread_of(*runtime_, action);
  if (thread == nullptr && (action.is(run_verb) || !runtime_->clock_can_move())) {
    throw std::logic_error(action.text() + " is not enabled");
  }
  if (Thread* other = runtime_->running_on(); other != nullptr && other != thread) {
    step.note_preemption();
    if (Trace* trace = step.trace()) trace->mark(other->name, "preempted", next_move_of(*other));
  }
  if (thread != nullptr) {
    runtime_->run(*thread, step);
  } else {
    runtime_->move_clock(step);
  }
}

/// A deadlock is reported by the step that completes it, so nothing is left to find here.
void Process::finish(Check& check) const {
  check.always(deadlock_finding, ended(), "threads are left, and none of them can run");
}

Instant Process::now() const { return {runtime_ != nullptr ? runtime_->now() / 1000 : 0}; }

/// What each of the oldest threads is about to do.
std::uint64_t Process::abstract_state() const {
  constexpr std::size_t most_threads = 16;
  std::uint64_t state = 0;
  for (std::size_t i = 0; !ended() && i < std::min(most_threads, runtime_->threads().size()); ++i) {
    const Thread& thread = *runtime_->threads()[i];
    const std::uint64_t object = thread.next.object != nullptr ? thread.next.object->number : 0;
    state = base::combine(state ^ base::hash_bytes(thread.next.verb),
                          (4 * object) + static_cast<unsigned>(thread.state));
  }
  return state;
}

void Process::verify() const {
  if (runtime_ != nullptr) runtime_->verify();
}

bool in_thread() { return own_thread != nullptr; }

void scheduling_point(const char* verb) {
  const Entry thread(__builtin_return_address(0));
  if (!thread) return;
  constexpr Address outside_world = 2;  // No variable has this address.
  Runtime& runtime = *thread->runtime;
  runtime.point(*thread, {verb, &runtime.object_at(outside_world, "")});
  runtime.step().writes(outside_world);
  runtime.note_progress();
}

void kill_process() {
  SIMCHECK_ASSERT(in_thread());
  base::in_code_under_test = false;
  own_thread->runtime->end_process(*own_thread);
}

}  // namespace simcheck::detail::threads
