#include <algorithm>
#include <limits>
#include <stdexcept>

#include <simcheck/core/systems/tasks/findings.hpp>
#include <simcheck/core/systems/tasks/spawn.hpp>
#include <simcheck/core/systems/tasks/task_model.hpp>

namespace simcheck::detail::tasks {
namespace {

constexpr Word run_verb = "run";
constexpr Word wake_verb = "wake";
constexpr Word clock_actor = "clock";
constexpr scheduling::ActorNumber clock_number = 0;

// A calm run goes on with the current task, and moves the clock only when no task is ready. These
// two limits keep it fair to the task or the timer that a polling loop is waiting for.
constexpr std::uint64_t time_slice = 16;
constexpr std::uint64_t clock_patience = 64;

/// Steps are numbered in 32 bits.
constexpr std::uint64_t most_free_steps = std::numeric_limits<std::uint32_t>::max() / 2;

constexpr auto note_position = [](const auto& alarm, std::size_t position) {
  alarm.timer->ticket = position;
};

Action run_action(const SpawnedTask& task) {
  Action action(run_verb, task.name);
  action.actor = task.name;
  action.handle = task.ready_index;
  action.cause = task.ready_since;
  return action;
}

}  // namespace

bool TaskModel::Alarm::operator<(const Alarm& other) const {
  if (deadline != other.deadline) return deadline < other.deadline;
  if (name_key != other.name_key) return name_key < other.name_key;
  return timer->frames_to_keep() < other.timer->frames_to_keep();
}

TaskModel::TaskModel(Timing timing, std::uint64_t free_steps, bool standard_conditions)
    : timing_(timing), free_steps_(std::min(free_steps, most_free_steps)) {
  reserve_name(clock_actor);
  if (standard_conditions) use_standard_conditions();
}

void TaskModel::start(Task<> main, Step& step) {
  for (const Word name : {stuck_property, endless_property, unawaited_property, misuse_property}) {
    step.declare(PropertyKind::always, name);
  }
  const Scope scope(*this);
  spawn("main", std::move(main));
}

/// With bounded timing, tasks take no time, so none can be overtaken by the clock.
bool TaskModel::clock_can_move() const {
  return !alarms_.empty() && (timing_ == Timing::asynchronous || ready().empty());
}

bool TaskModel::current_has_time_left() const {
  return current_ != nullptr && streak_ < time_slice;
}

bool TaskModel::clock_is_overdue() const {
  return clock_can_move() && steps_ - clock_idle_since_ >= clock_patience;
}

Action TaskModel::wake_action() const {
  Action action(wake_verb, alarms_.top().timer->task().name);
  action.actor = clock_actor;
  return action;
}

void TaskModel::actions(Actions& enabled) const {
  if (must_be_fair()) {
    if (const std::optional<Action> action = calm()) enabled.add(*action);
    return;
  }
  if (enabled.sought() != nullptr) {
    if (const SpawnedTask* task = ready_task_named(*enabled.sought())) {
      enabled.add(run_action(*task));
    }
  } else if (enabled.wants(run_verb)) {
    for (const SpawnedTask* task : ready()) enabled.add(run_action(*task));
  }
  if (clock_can_move()) enabled.add(wake_action());
}

std::optional<Action> TaskModel::calm() const {
  if (current_has_time_left()) return run_action(*current_);
  if (!ready().empty() && !clock_is_overdue()) return run_action(longest_ready());
  if (clock_can_move()) return wake_action();
  return std::nullopt;
}

std::optional<scheduling::Intent> TaskModel::intent_of(scheduling::ActorNumber number) const {
  if (number == clock_number) {
    return clock_can_move() ? std::optional(scheduling::Intent{}) : std::nullopt;
  }
  const SpawnedTask* const task = ready_task(number);
  if (task == nullptr) return std::nullopt;
  return scheduling::Intent{task->operation != nullptr ? task->operation->object() : 0, true};
}

std::optional<Action> TaskModel::draw(Scheduler& scheduler) const {
  if (must_be_fair() || ready().empty()) return calm();
  feed().note_change(clock_number);
  const auto chosen = feed().choose(scheduler, [this](auto number) { return intent_of(number); });
  if (chosen) return *chosen == clock_number ? wake_action() : run_action(*ready_task(*chosen));
  const std::size_t drawn = scheduler.random().below(ready().size() + (clock_can_move() ? 1 : 0));
  return drawn < ready().size() ? run_action(*ready()[drawn]) : wake_action();
}

/// The task that a `run` action names; null for another action, or if that task is not ready.
SpawnedTask* TaskModel::ready_task_named(const Action& action) const {
  if (!action.is(run_verb)) return nullptr;
  // The handle is only a short cut, since an action may come from a record or from another run.
  if (action.handle < ready().size() && ready()[action.handle]->name == action[0]) {
    return ready()[action.handle];
  }
  const std::uint32_t number = number_of(action[0]);
  return number != 0 ? ready_task(number) : nullptr;
}

void TaskModel::apply(const Action& action, Step& step) {
  const Scope scope(*this);
  SpawnedTask* const task = ready_task_named(action);
  if (task == nullptr && (action.is(run_verb) || alarms_.empty())) {
    throw std::logic_error(action.text() + " is not enabled");
  }
  if (task != current_ && current_has_time_left()) {
    step.note_preemption();
    if (Trace* trace = step.trace()) trace->mark(current_->name, "preempted");
  }
  streak_ = task == current_ ? streak_ + 1 : 1;
  ++steps_;

  if (task != nullptr) {
    current_ = run(*task) ? task : nullptr;
  } else {
    current_ = nullptr;
    move_clock(step);
  }

  if (steps_ == max_steps() && calm()) [[unlikely]] {
    report_unclaimed_exceptions();
    report_overrun(*this, free_steps_, "if they only need longer, raise the program's max_steps()");
  }
}

void TaskModel::move_clock(Step& step) {
  step.writes(clock_actor.key());
  now_ = alarms_.top().deadline;
  clock_idle_since_ = steps_;
  while (!alarms_.empty() && alarms_.top().deadline == now_) {
    Timer& timer = *alarms_.pop(note_position).timer;
    if (step.trace() != nullptr) step.trace()->mark(timer.task().name, "timer");
    timer.expire();
  }
}

void TaskModel::finish() const {
  report_unclaimed_exceptions();
  if (!living().empty()) report_standstill(*this);
}

bool TaskModel::arm(Timer& timer, Ticks delay) {
  note_read(clock_actor.key());
  const Instant deadline = now_ + delay;
  if (deadline == Instant::never()) return false;
  if (alarms_.empty()) clock_idle_since_ = steps_;
  alarms_.push({deadline, timer.task().name.key(), &timer}, note_position);
  return true;
}

void TaskModel::disarm(Timer& timer) {
  note_read(clock_actor.key());
  alarms_.remove(timer.ticket, note_position);
}

Instant TaskModel::read_clock() {
  note_read(clock_actor.key());
  Step::current().note_clock_read();
  return now_;
}

/// Which line each of the oldest tasks stands at, and whether it is ready.
std::uint64_t TaskModel::abstract_state() const {
  constexpr std::size_t most_tasks = 16;
  std::uint64_t state = 0;
  std::size_t counted = 0;
  for (const SpawnedTask& task : living()) {
    if (++counted > most_tasks) break;
    state += base::combine(task.name.key(), (2 * task.top->where.line()) + (task.ready() ? 1 : 0));
  }
  return state;
}

}  // namespace simcheck::detail::tasks
