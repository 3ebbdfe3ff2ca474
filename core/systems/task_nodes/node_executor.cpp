#include <algorithm>
#include <stdexcept>

#include <simcheck/core/systems/task_nodes/node_executor.hpp>
#include <simcheck/core/systems/tasks/findings.hpp>
#include <simcheck/core/systems/tasks/spawn.hpp>

namespace simcheck::detail::task_nodes {

void NodeExecutor::start(Task<> main) {
  const Scope scope(*this);
  for (const Word name : {tasks::unawaited_property, tasks::misuse_property}) {
    context_.step().declare(PropertyKind::always, name);
  }
  spawn("main", std::move(main));
  give_turn(longest_ready());
}

void NodeExecutor::give_turn(tasks::SpawnedTask& task) {
  const Scope scope(*this);
  context_.cancel_timer(task.name);
  wake(task);
  run(task);
  offer_turns();
}

/// Timers of one instant fire in the order in which they were set, so that order is left to chance.
void NodeExecutor::offer_turns() {
  const auto count = std::ssize(ready());
  const Ticks first = count > 1 ? context_.step().delay("next-task", 0, count - 1) : 0;
  for (Ticks i = 0; i < count; ++i) context_.set_timer(ready()[(first + i) % count]->name, 0);
}

void NodeExecutor::on_timer(Word name) {
  if (const auto alarm = alarms_.extract(name.key())) {
    tasks::Timer& timer = *alarm.mapped().timer;
    tasks::SpawnedTask& task = timer.task();
    timer.expire();
    give_turn(task);
    return;
  }
  const auto found = std::ranges::find(ready(), name, &tasks::SpawnedTask::name);
  if (found == ready().end()) {
    throw std::logic_error(fmt::format(
        "simcheck: no task awaits the timer {}; a node of tasks uses sleep_for, not set_timer",
        name.text()));
  }
  give_turn(**found);
}

/// Records call them `main:sleep` and `main:timeout`, and a timeout within that `main:timeout2`.
bool NodeExecutor::arm(tasks::Timer& timer, Ticks delay) {
  const bool sleeps = timer.frames_to_keep() == tasks::SpawnedTask::every_frame;
  const Word stem = Word::intern(timer.task().name.text() + (sleeps ? ":sleep" : ":timeout"));
  Word name = stem;
  for (std::uint64_t nesting = 2; alarms_.contains(name.key()); ++nesting) name = {stem, nesting};
  alarms_.emplace(name.key(), Alarm{name, &timer});
  timer.ticket = name.key();
  context_.set_timer(name, delay);
  return true;
}

void NodeExecutor::disarm(tasks::Timer& timer) {
  context_.cancel_timer(alarms_.extract(timer.ticket).mapped().name);
}

}  // namespace simcheck::detail::task_nodes
