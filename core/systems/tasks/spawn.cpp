#include <algorithm>

#include <simcheck/core/systems/tasks/spawn.hpp>

namespace simcheck::detail::tasks {

std::shared_ptr<SpawnedTask> require_task(const std::shared_ptr<SpawnedTask>& task) {
  if (!task) throw std::logic_error("simcheck: this TaskHandle has no task");
  return task;
}

void claim(SpawnedTask& task) {
  if (task.state == SpawnedTask::State::cancelled)
    throw Cancelled(task.name.text() + " was cancelled");
  if (std::exchange(task.claimed, true)) {
    throw std::logic_error(fmt::format("simcheck: {} has already been joined", task.name.text()));
  }
}

// Each stage of a join writes the target's end, since a second joiner would be refused.

bool Join::begin(SpawnedTask& task) {
  note_write(target_->end_object());
  if (!target_->living()) return true;
  if (target_->observer != nullptr) {
    throw std::logic_error(
        fmt::format("simcheck: another task is already joining {}", target_->name.text()));
  }
  target_->observer = this;
  joiner_ = &task;
  return false;
}

bool Join::attempt(SpawnedTask& /*task*/) {
  note_write(target_->end_object());
  return !target_->living();
}

bool Join::abandon(SpawnedTask& /*task*/) {
  note_write(target_->end_object());
  target_->observer = nullptr;
  return true;
}

void Join::notice_end(SpawnedTask& /*ended*/) { joiner_->executor->wake(*joiner_); }

std::string Join::awaited() const { return "task " + target_->name.text(); }

Branches::Branches(Until until, std::vector<std::shared_ptr<SpawnedTask>> tasks)
    : until_(until), tasks_(std::move(tasks)) {
  if (until == Until::first && tasks_.empty()) {
    throw std::invalid_argument("simcheck: when_any needs at least one task");
  }
}

Branches::~Branches() {
  for (const std::shared_ptr<SpawnedTask>& branch : tasks_) detach(*branch);
}

bool Branches::begin(SpawnedTask& task) {
  parent_ = &task;
  living_ = tasks_.size();
  for (const std::shared_ptr<SpawnedTask>& branch : tasks_) {
    branch->observer = this;
    task.executor->launch_branch(branch, task);
  }
  return living_ == 0;
}

bool Branches::attempt(SpawnedTask& /*task*/) {
  for (const std::shared_ptr<SpawnedTask>& branch : tasks_) note_read(branch->end_object());
  return living_ == 0;
}

bool Branches::abandon(SpawnedTask& task) {
  cancel_all();
  return attempt(task);
}

void Branches::notice_end(SpawnedTask& ended) {
  const bool decides =
      ended.state == SpawnedTask::State::ended && (until_ == Until::first || ended.slot->exception);
  if (decides && decider_ == nullptr) {
    decider_ = &ended;
    cancel_all();
  }
  if (--living_ == 0) parent_->executor->wake(*parent_);
}

void Branches::cancel_all() const {
  for (const std::shared_ptr<SpawnedTask>& branch : tasks_) cancel(*branch);
}

std::optional<std::size_t> Branches::decider() const {
  if (decider_ == nullptr) return std::nullopt;
  if (decider_->slot->exception) {
    claim(*decider_);
    std::rethrow_exception(decider_->slot->exception);
  }
  return std::ranges::find(tasks_, decider_, &std::shared_ptr<SpawnedTask>::get) - tasks_.begin();
}

std::string Branches::awaited() const {
  const SpawnedTask* first = blocker();
  if (first == nullptr) return "its branches";
  if (living_ == 1) return "task " + first->name.text();
  return fmt::format("{} of task {} and {} more", until_ == Until::all ? "all" : "the first",
                     first->name.text(), living_ - 1);
}

const SpawnedTask* Branches::blocker() const {
  const auto found = std::ranges::find_if(tasks_, &SpawnedTask::living);
  return found != tasks_.end() ? found->get() : nullptr;
}

}  // namespace simcheck::detail::tasks
