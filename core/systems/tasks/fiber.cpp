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
  callee.fiber = caller.fiber;
  callee.depth = caller.depth + 1;
  caller.fiber->top = &callee;
}

void refuse_empty_task() {
  throw std::logic_error("simcheck: this Task has already been awaited, spawned or moved from");
}

void Operation::suspend(Frame& frame) {
  Fiber& fiber = *frame.fiber;
  const bool goes_on = begin(fiber);
  fiber.operation = this;
  // A task that has cancelled itself still needs the step that destroys it.
  if (!goes_on && !fiber.interrupted()) fiber.executor->block(fiber);
}

void Timer::set(Fiber& fiber, Ticks delay, std::uint32_t frames_to_keep) {
  if (delay == std::numeric_limits<Ticks>::max()) return;
  fiber_ = &fiber;
  frames_to_keep_ = frames_to_keep;
  if (!fiber.executor->arm(*this, std::max<Ticks>(delay, 0))) fiber_ = nullptr;
}

void Timer::clear() {
  if (is_set()) std::exchange(fiber_, nullptr)->executor->disarm(*this);
}

void Timer::expire() {
  Fiber& fiber = *std::exchange(fiber_, nullptr);
  expired_ = true;
  fiber.executor->interrupt(fiber, frames_to_keep_);
}

}  // namespace simcheck::detail::tasks
