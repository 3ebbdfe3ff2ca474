#include <algorithm>
#include <stdexcept>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/tasks/executor.hpp>
#include <simcheck/core/systems/tasks/findings.hpp>

namespace simcheck::detail::tasks {
namespace {

/// Branches nested deeper than fits in this share a stem, or names would take quadratic memory.
constexpr std::size_t longest_branch_name = 64;

std::uint32_t step_number() {
  return model::CurrentStep::active != nullptr ? model::CurrentStep::active->number() : 0;
}

void pop(SpawnedTask& task) { std::exchange(task.top, task.top->caller)->handle.destroy(); }

void unwind(SpawnedTask& task) {
  task.operation = nullptr;
  while (task.top != nullptr && task.top->depth > task.frames_to_keep) pop(task);
  task.frames_to_keep = SpawnedTask::every_frame;
}

/// Several executors may share a trace, and their tasks' names.
std::uint64_t span_of(const SpawnedTask& task) {
  const Word actor = task.executor->lane_of(task);
  return base::combine(base::combine(actor.key(), task.name.key()), task.ready_since);
}

/// The trampoline: runs calls and returns until an operation is awaited or no frame is left.
void resume(SpawnedTask& task) {
  task.operation = nullptr;
  while (task.top != nullptr && task.operation == nullptr) {
    const std::coroutine_handle<> handle = task.top->handle;
    handle.resume();
    if (handle.done()) pop(task);
  }
}

bool has_unclaimed_exception(const SpawnedTask& task) {
  return task.slot->exception && !task.claimed;
}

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
    const Word name(stem_word, first + names_[stem_word].uses++);
    if (names_[name].uses++ == 0) return name;
  }
}

void Executor::launch(std::shared_ptr<SpawnedTask> task, Word name) {
  if (name.empty()) throw std::invalid_argument("simcheck: a task needs a name");
  note_write(name.key());
  admit(std::move(task), names_[name].uses++ == 0 ? name : numbered_name(name.text() + '.', 2));
}

void Executor::launch_branch(std::shared_ptr<SpawnedTask> task, const SpawnedTask& parent) {
  std::string stem = parent.name.text();
  if (stem.size() > longest_branch_name) stem.resize(std::min(stem.size(), stem.rfind('/')));
  admit(std::move(task), numbered_name(stem + '/', 1));
}

void Executor::admit(std::shared_ptr<SpawnedTask> task, Word name) {
  SpawnedTask& born = *task;
  SIMCHECK_ASSERT(born.state == SpawnedTask::State::unborn);
  ready_by_number_.resize(std::max<std::size_t>(ready_by_number_.size(), 1) + 1);
  born.number = static_cast<std::uint32_t>(ready_by_number_.size() - 1);
  names_[name].task = born.number;
  born.self = std::move(task);
  born.name = name;
  born.executor = this;
  born.state = SpawnedTask::State::living;
  living_.move_to_back(born);
  note_write(born.turn_object());
  make_ready(born);
  if (!quiet_) narrate("spawns", name);
}

void Executor::make_ready(SpawnedTask& task) {
  task.ready_index = static_cast<std::uint32_t>(ready_.size());
  task.ready_since = step_number();
  ready_.push_back(&task);
  ready_by_number_[task.number] = &task;
  feed_.note_change(task.number);
  ready_in_order_.move_to_back(task);
}

void Executor::make_unready(SpawnedTask& task) {
  SIMCHECK_ASSERT(task.ready() && ready_[task.ready_index] == &task);
  ready_by_number_[task.number] = nullptr;
  feed_.note_change(task.number);
  ready_[task.ready_index] = ready_.back();
  ready_.back()->ready_index = task.ready_index;
  ready_.pop_back();
  task.Link<Ready>::unlink();
}

void Executor::wake(SpawnedTask& task) {
  note_write(task.turn_object());
  if (task.ready()) return;
  if (Trace* trace = own_trace()) trace->end(span_of(task));
  make_ready(task);
}

void Executor::block(SpawnedTask& task) {
  make_unready(task);
  if (Trace* trace = own_trace()) {
    const Word actor = lane_of(task);
    trace->begin(span_of(task), actor,
                 fmt::format("{}wait for {}{}", actor == task.name ? "" : task.name.text() + "'s ",
                             task.operation->awaited(), place_of(task)),
                 SpanStyle::wait);
  }
}

void Executor::interrupt(SpawnedTask& task, std::uint32_t frames_to_keep) {
  task.frames_to_keep = std::min(task.frames_to_keep, frames_to_keep);
  wake(task);
}

bool Executor::run(SpawnedTask& task) {
  SIMCHECK_ASSERT(task.ready() && running_ == nullptr && active == this);
  Step& step = *model::CurrentStep::active;
  step.reads(task.turn_object());
  task.ready_since = step.number();
  ready_in_order_.move_to_back(task);

  running_ = &task;
  const bool still_ready = take_turn(task);
  running_ = nullptr;
  if (still_ready && step.trace() != nullptr && !quiet_) [[unlikely]] {
    const std::string place = place_of(task);
    if (!place.empty()) step.trace()->log("pauses" + place);
  }
  return still_ready;
}

bool Executor::take_turn(SpawnedTask& task) {
  Operation* const operation = task.operation;
  if (operation != nullptr &&
      !(task.interrupted() ? operation->abandon(task) : operation->attempt(task))) {
    if (std::exchange(task.retries, false)) return true;
    block(task);
    return false;
  }
  if (task.interrupted()) [[unlikely]] {
    unwind(task);
    if (task.top == nullptr) {
      retire(task, SpawnedTask::State::cancelled);
      return false;
    }
    if (Trace* trace = own_trace()) trace->log("times out" + place_of(task));
  }
  resume(task);
  if (task.top != nullptr) return task.ready();
  retire(task, SpawnedTask::State::ended);
  return false;
}

void Executor::retire(SpawnedTask& task, SpawnedTask::State state) {
  const std::shared_ptr<SpawnedTask> keep = std::move(task.self);
  task.state = state;
  task.Link<Living>::unlink();
  make_unready(task);
  note_write(task.end_object());
  if (Trace* trace = own_trace()) trace->log(ending_of(task));

  if (has_unclaimed_exception(task)) {
    if (task.detached) {
      report_exception(task);
    } else {
      throwers_.push_back(keep);
    }
  }
  if (!task.held.empty()) report_leaked_lock(task);
  task.held.clear();
  if (task.observer != nullptr) std::exchange(task.observer, nullptr)->notice_end(task);
}

void Executor::verify() const {
  std::size_t ready_tasks = 0;
  for (const SpawnedTask& task : living_) {
    SIMCHECK_ASSERT(task.living() && task.executor == this);
    SIMCHECK_ASSERT(ready_by_number_[task.number] == (task.ready() ? &task : nullptr));
    if (!task.ready()) continue;
    ++ready_tasks;
    SIMCHECK_ASSERT(task.ready_index < ready_.size() && ready_[task.ready_index] == &task);
  }
  SIMCHECK_ASSERT(ready_tasks == ready_.size());
}

void Executor::report_unclaimed_exceptions() const {
  for (const std::shared_ptr<SpawnedTask>& task : throwers_) {
    if (has_unclaimed_exception(*task)) report_exception(*task);
  }
}

void Executor::destroy_tasks() {
  for (const std::shared_ptr<SpawnedTask>& task : throwers_) task->claimed = true;
  throwers_.clear();
  if (living_.empty()) return;
  if (Trace* trace = own_trace()) {
    for (const SpawnedTask& task : living_) {
      if (!task.ready()) trace->end(span_of(task), "the task is destroyed");
    }
  }

  model::Tally ignored;
  model::CalmChoices chance({}, 0);
  model::StepContext context(ignored);
  context.environment.choices = &chance;
  Step nowhere(context);
  const model::CurrentStep muted(nowhere);
  const Scope scope(*this);

  // Branches are younger than their parents, whose frames they may refer to.
  while (!living_.empty()) {
    const std::shared_ptr<SpawnedTask> task = std::move(living_.back().self);
    running_ = task.get();
    task->state = SpawnedTask::State::cancelled;
    task->frames_to_keep = 0;
    unwind(*task);
    task->held.clear();
    task->Link<Living>::unlink();
    if (task->ready()) make_unready(*task);
  }
  running_ = nullptr;
}

void cancel(SpawnedTask& task) {
  note_write(task.turn_object());
  if (!task.living() || task.frames_to_keep == 0) return;
  narrate("cancels", task.name);
  task.executor->interrupt(task, 0);
}

void detach(SpawnedTask& task) {
  task.detached = true;
  if (has_unclaimed_exception(task)) report_exception(task);
}

}  // namespace simcheck::detail::tasks
