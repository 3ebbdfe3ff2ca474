#include <algorithm>
#include <stdexcept>

#include <simcheck/core/systems/tasks/executor.hpp>
#include <simcheck/core/systems/tasks/findings.hpp>

namespace simcheck::detail::tasks {
namespace {

/// Branches nested deeper than fits in this share a stem, or names would take quadratic memory.
constexpr std::size_t longest_branch_name = 64;

std::uint32_t step_number() {
  return model::CurrentStep::active != nullptr ? model::CurrentStep::active->number() : 0;
}

void pop(Fiber& fiber) { std::exchange(fiber.top, fiber.top->caller)->handle.destroy(); }

void unwind(Fiber& fiber) {
  fiber.operation = nullptr;
  while (fiber.top != nullptr && fiber.top->depth > fiber.frames_to_keep) pop(fiber);
  fiber.frames_to_keep = Fiber::every_frame;
}

/// Several executors may share a trace, and their tasks' names.
std::uint64_t span_of(const Fiber& fiber) {
  const Word lane = fiber.executor->lane_of(fiber);
  return base::combine(base::combine(lane.key(), fiber.name.key()), fiber.ready_since);
}

/// The trampoline: runs calls and returns until an operation is awaited or no frame is left.
void resume(Fiber& fiber) {
  fiber.operation = nullptr;
  while (fiber.top != nullptr && fiber.operation == nullptr) {
    const std::coroutine_handle<> handle = fiber.top->handle;
    handle.resume();
    if (handle.done()) pop(fiber);
  }
}

bool has_unclaimed_exception(const Fiber& fiber) { return fiber.slot->exception && !fiber.claimed; }

}  // namespace

Executor& Executor::current(const char* what) {
  if (active == nullptr) {
    throw std::logic_error(fmt::format(
        "simcheck: {} was called outside a run; call it from a task, not from a constructor",
        what));
  }
  return *active;
}

Word Executor::numbered_name(const std::string& stem, std::uint32_t first) {
  const Word stem_word = Word::intern(stem);
  note_write(stem_word.key());
  while (true) {
    const Word name(stem_word, first + name_uses_[stem_word]++);
    if (name_uses_[name]++ == 0) return name;
  }
}

void Executor::launch(std::shared_ptr<Fiber> fiber, Word name) {
  if (name.empty()) throw std::invalid_argument("simcheck: a task needs a name");
  note_write(name.key());
  admit(std::move(fiber), name_uses_[name]++ == 0 ? name : numbered_name(name.text() + '.', 2));
}

void Executor::launch_branch(std::shared_ptr<Fiber> fiber, const Fiber& parent) {
  std::string stem = parent.name.text();
  if (stem.size() > longest_branch_name) stem.resize(std::min(stem.size(), stem.rfind('/')));
  admit(std::move(fiber), numbered_name(stem + '/', 1));
}

void Executor::admit(std::shared_ptr<Fiber> fiber, Word name) {
  Fiber& born = *fiber;
  born.self = std::move(fiber);
  born.name = name;
  born.executor = this;
  born.state = Fiber::State::living;
  living_.move_to_back(born);
  note_write(born.turn_object());
  make_ready(born);
  narrate("spawns", name);
}

void Executor::make_ready(Fiber& fiber) {
  fiber.ready_index = static_cast<std::uint32_t>(ready_.size());
  fiber.ready_since = step_number();
  ready_.push_back(&fiber);
  ready_in_order_.move_to_back(fiber);
}

void Executor::make_unready(Fiber& fiber) {
  ready_[fiber.ready_index] = ready_.back();
  ready_.back()->ready_index = fiber.ready_index;
  ready_.pop_back();
  fiber.Link<Ready>::unlink();
}

void Executor::wake(Fiber& fiber) {
  note_write(fiber.turn_object());
  if (fiber.ready()) return;
  if (Trace* trace = current_trace()) trace->end(span_of(fiber));
  make_ready(fiber);
}

void Executor::block(Fiber& fiber) {
  make_unready(fiber);
  if (Trace* trace = current_trace()) {
    const Word lane = lane_of(fiber);
    trace->begin(span_of(fiber), lane,
                 fmt::format("{}wait for {}{}", lane == fiber.name ? "" : fiber.name.text() + "'s ",
                             fiber.operation->awaited(), place_of(fiber)));
  }
}

void Executor::interrupt(Fiber& fiber, std::uint32_t frames_to_keep) {
  fiber.frames_to_keep = std::min(fiber.frames_to_keep, frames_to_keep);
  wake(fiber);
}

bool Executor::run(Fiber& fiber) {
  Step& step = *model::CurrentStep::active;
  step.reads(fiber.turn_object());
  fiber.ready_since = step.number();
  ready_in_order_.move_to_back(fiber);

  running_ = &fiber;
  const bool still_ready = take_turn(fiber);
  running_ = nullptr;
  if (still_ready && step.trace() != nullptr) [[unlikely]] {
    const std::string place = place_of(fiber);
    if (!place.empty()) step.trace()->log("pauses" + place);
  }
  return still_ready;
}

bool Executor::take_turn(Fiber& fiber) {
  Operation* const operation = fiber.operation;
  if (operation != nullptr &&
      !(fiber.interrupted() ? operation->abandon(fiber) : operation->attempt(fiber))) {
    block(fiber);
    return false;
  }
  if (fiber.interrupted()) [[unlikely]] {
    unwind(fiber);
    if (fiber.top == nullptr) {
      retire(fiber, Fiber::State::cancelled);
      return false;
    }
    if (Trace* trace = current_trace()) trace->log("times out" + place_of(fiber));
  }
  resume(fiber);
  if (fiber.top != nullptr) return fiber.ready();
  retire(fiber, Fiber::State::ended);
  return false;
}

void Executor::retire(Fiber& fiber, Fiber::State state) {
  const std::shared_ptr<Fiber> keep = std::move(fiber.self);
  fiber.state = state;
  fiber.Link<Living>::unlink();
  make_unready(fiber);
  note_write(fiber.end_object());
  if (Trace* trace = current_trace()) trace->log(ending_of(fiber));

  if (has_unclaimed_exception(fiber)) {
    if (fiber.detached) {
      report_exception(fiber);
    } else {
      throwers_.push_back(keep);
    }
  }
  if (!fiber.held.empty()) report_leaked_lock(fiber);
  fiber.held.clear();
  if (fiber.observer != nullptr) std::exchange(fiber.observer, nullptr)->notice_end(fiber);
}

void Executor::report_unclaimed_exceptions() const {
  for (const std::shared_ptr<Fiber>& fiber : throwers_) {
    if (has_unclaimed_exception(*fiber)) report_exception(*fiber);
  }
}

void Executor::destroy_fibers() {
  for (const std::shared_ptr<Fiber>& fiber : throwers_) fiber->claimed = true;
  throwers_.clear();
  if (living_.empty()) return;
  if (Trace* trace = current_trace()) {
    for (const Fiber& fiber : living_) {
      if (!fiber.ready()) trace->end(span_of(fiber), "the task is destroyed");
    }
  }

  model::Tally ignored;
  model::CalmChoices chance({}, 0);
  model::StepContext context(ignored);
  context.chance = &chance;
  Step nowhere(context);
  const model::CurrentStep muted(nowhere);
  const Scope scope(*this);

  // Branches are younger than their parents, whose frames they may refer to.
  while (!living_.empty()) {
    const std::shared_ptr<Fiber> fiber = std::move(living_.back().self);
    running_ = fiber.get();
    fiber->state = Fiber::State::cancelled;
    fiber->frames_to_keep = 0;
    unwind(*fiber);
    fiber->held.clear();
    fiber->Link<Living>::unlink();
    if (fiber->ready()) make_unready(*fiber);
  }
  running_ = nullptr;
}

void cancel(Fiber& fiber) {
  note_write(fiber.turn_object());
  if (!fiber.living() || fiber.frames_to_keep == 0) return;
  narrate("cancels", fiber.name);
  fiber.executor->interrupt(fiber, 0);
}

void detach(Fiber& fiber) {
  fiber.detached = true;
  if (has_unclaimed_exception(fiber)) report_exception(fiber);
}

}  // namespace simcheck::detail::tasks
