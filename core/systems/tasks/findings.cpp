#include <unordered_map>

#include <simcheck/core/systems/tasks/findings.hpp>

namespace simcheck::detail::tasks {
namespace {

constexpr std::size_t most_tasks_shown = 20;
constexpr std::size_t most_frames_shown = 4;

void report(Word property, const std::string& message, const std::string& site = {}) {
  if (model::CurrentStep::active == nullptr) return;
  model::CurrentStep::active->fail(property, message, site);
}

/// The innermost places first. Folders are left out, since they differ between machines.
std::string backtrace_of(const SpawnedTask& task, std::size_t most) {
  std::string text;
  std::size_t shown = 0;
  for (const Frame* frame = task.top; frame != nullptr && shown < most; frame = frame->caller) {
    if (frame->where.line() == 0) continue;
    const std::string_view path = frame->where.file_name();
    text += fmt::format("{} {}:{}", shown++ == 0 ? " at" : ", from",
                        path.substr(path.rfind('/') + 1), frame->where.line());
  }
  return text;
}

model::Failure exception_of(const SpawnedTask& task) {
  try {
    std::rethrow_exception(task.slot->exception);
  } catch (...) {
    return model::current_exception_failure();
  }
}

/// A line for each task: what it waits for, and where.
std::string roll_call(const Executor& executor) {
  std::string text;
  std::size_t count = 0;
  for (const SpawnedTask& task : executor.living()) {
    if (++count > most_tasks_shown) continue;
    text += fmt::format("\n{} {}{}", task.name.text(),
                        task.ready() ? "is running" : "waits for " + task.operation->awaited(),
                        backtrace_of(task, most_frames_shown));
  }
  if (count > most_tasks_shown) text += fmt::format("\nand {} more", count - most_tasks_shown);
  return text;
}

const SpawnedTask* blocker_of(const SpawnedTask& task) {
  return task.operation != nullptr ? task.operation->blocker() : nullptr;
}

/// A task that waits, through others, for itself. Null if there is none.
const SpawnedTask* find_cycle(const Executor& executor) {
  std::unordered_map<const SpawnedTask*, const SpawnedTask*> reached_from;
  for (const SpawnedTask& start : executor.living()) {
    const SpawnedTask* task = &start;
    while (task != nullptr && reached_from.emplace(task, &start).second) {
      task = blocker_of(*task);
    }
    if (task != nullptr && reached_from[task] == &start) return task;
  }
  return nullptr;
}

std::string cycle_through(const SpawnedTask& first) {
  std::string text = first.name.text();
  const SpawnedTask* task = &first;
  for (std::size_t shown = 0; shown < most_tasks_shown; ++shown) {
    task = blocker_of(*task);
    text += " -> " + task->name.text();
    if (task == &first) return text;
  }
  return text + " -> ...";
}

bool any_sleeps_for_ever(const Executor& executor) {
  for (const SpawnedTask& task : executor.living()) {
    if (task.operation != nullptr && task.operation->endless()) return true;
  }
  return false;
}

}  // namespace

std::string place_of(const SpawnedTask& task) { return backtrace_of(task, 1); }

std::string ending_of(const SpawnedTask& task) {
  if (task.state == SpawnedTask::State::cancelled) return "is cancelled";
  if (!task.slot->exception) return "ends";
  const model::Failure thrown = exception_of(task);
  return fmt::format("throws {} ({})", thrown.site, thrown.message);
}

void report_misuse(const char* kind, const std::string& message) {
  report(misuse_property, message, kind);
}

void report_leaked_lock(const SpawnedTask& task) {
  report_misuse("leaked", fmt::format("{} {} while it holds mutex {}", task.name.text(),
                                      ending_of(task), task.held.front().name.text()));
}

void report_exception(const SpawnedTask& task) {
  report(unawaited_property,
         fmt::format("{} {}, and no task awaits it", task.name.text(), ending_of(task)),
         exception_of(task).site);
}

void report_standstill(const Executor& executor) {
  if (const SpawnedTask* member = find_cycle(executor)) {
    report(stuck_property, fmt::format("tasks wait for each other: {}{}", cycle_through(*member),
                                       roll_call(executor)));
  } else if (any_sleeps_for_ever(executor)) {
    report(endless_property, "a task sleeps for ever, and none cancels it" + roll_call(executor));
  } else {
    report(stuck_property,
           "every task that is left waits, and nothing can wake one" + roll_call(executor));
  }
}

void report_overrun(const Executor& executor, std::uint64_t fair_steps, std::string_view advice) {
  report(endless_property, fmt::format("tasks are still at work after {} fair turns; {}{}",
                                       fair_steps, advice, roll_call(executor)));
}

}  // namespace simcheck::detail::tasks
