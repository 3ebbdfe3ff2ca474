#include <stdexcept>

#include <simcheck/core/systems/tasks/executor.hpp>

namespace simcheck::detail::tasks {

void discard(Frame& frame) {
  static constinit thread_local Frame* pending = nullptr;
  static constinit thread_local bool discarding = false;
  frame.caller = std::exchange(pending, &frame);
  if (std::exchange(discarding, true)) return;
  while (pending != nullptr) std::exchange(pending, pending->caller)->handle.destroy();
  discarding = false;
}

void push(Frame& caller, Frame& callee) {
  callee.caller = &caller;
  callee.task = caller.task;
  callee.depth = caller.depth + 1;
  caller.task->top = &callee;
}

void refuse_empty_task() {
  throw std::logic_error("simcheck: this Task has already been awaited, spawned or moved from");
}

void Operation::suspend(Frame& frame) {
  SpawnedTask& task = *frame.task;
  const bool goes_on = begin(task);
  task.operation = this;
  // A task that has cancelled itself still needs the step that destroys it.
  if (!goes_on && !task.interrupted()) task.executor->block(task);
}

void Timer::set(SpawnedTask& task, Ticks delay, std::uint32_t frames_to_keep) {
  if (delay == std::numeric_limits<Ticks>::max()) return;
  task_ = &task;
  frames_to_keep_ = frames_to_keep;
  if (!task.executor->arm(*this, std::max<Ticks>(delay, 0))) task_ = nullptr;
}

void Timer::clear() {
  if (is_set()) std::exchange(task_, nullptr)->executor->disarm(*this);
}

void Timer::expire() {
  SpawnedTask& task = *std::exchange(task_, nullptr);
  expired_ = true;
  task.executor->interrupt(task, frames_to_keep_);
}

}  // namespace simcheck::detail::tasks
