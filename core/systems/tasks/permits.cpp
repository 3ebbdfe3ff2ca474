#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/tasks/findings.hpp>
#include <simcheck/core/systems/tasks/permits.hpp>

namespace simcheck::detail::tasks {

bool Acquire::begin(SpawnedTask& task) {
  task_ = &task;
  permits_->visitors_.move_to_back(*this);
  return true;
}

bool Acquire::attempt(SpawnedTask& /*task*/) {
  note_write(permits_->name_.key());
  if (stage_ == Stage::arriving) {
    if (permits_->try_take()) {
      stage_ = Stage::granted;
    } else if (permits_->open_) {
      stage_ = Stage::waved_through;
    } else {
      stage_ = Stage::queued;
      permits_->queue_.move_to_back(*this);
    }
  }
  if (stage_ == Stage::queued) return false;
  unlink();
  return true;
}

bool Acquire::abandon(SpawnedTask& /*task*/) {
  note_write(permits_->name_.key());
  unlink();
  if (stage_ == Stage::granted) permits_->give();
  return true;
}

void Acquire::redirect(Permits& permits) {
  permits_ = &permits;
  stage_ = Stage::arriving;
}

std::string Acquire::awaited() const {
  // An object that the user did not name is called after its kind.
  const std::string name = permits_->name_.text();
  const std::string_view kind = permits_->kind_;
  return kind.ends_with(name) ? std::string(kind) : fmt::format("{} {}", kind, name);
}

std::uint64_t Acquire::object() const { return permits_->name_.key(); }

Permits::~Permits() {
  note_write(name_.key());
  if (queue_.empty() && visitors_.empty()) return;
  const Acquire& user = queue_.empty() ? visitors_.front() : queue_.front();
  report_misuse("destroyed", fmt::format("{} is destroyed while {} awaits it{}", name_.text(),
                                         user.task_->name.text(), place_of(*user.task_)));
}

bool Permits::try_take() {
  note_write(name_.key());
  if (count_ == 0) return false;
  --count_;
  return true;
}

void Permits::give() {
  if (queue_.empty()) ++count_;
  give_if_wanted();
}

void Permits::give_if_wanted() {
  note_write(name_.key());
  if (!queue_.empty()) release(queue_.front(), Acquire::Stage::granted);
}

void Permits::give_to_any() {
  note_write(name_.key());
  std::size_t waiting = 0;
  for (auto waiter = queue_.begin(); waiter != queue_.end(); ++waiter) ++waiting;
  if (waiting == 0) return;
  auto chosen = queue_.begin();
  for (auto skip = waiting > 1 ? Step::current().one_of("waiter", waiting) : 0; skip > 0; --skip) {
    ++chosen;
  }
  release(*chosen, Acquire::Stage::granted);
}

void Permits::wave_through() {
  note_write(name_.key());
  while (!queue_.empty()) release(queue_.front(), Acquire::Stage::waved_through);
}

void Permits::set_open(bool open) {
  note_write(name_.key());
  open_ = open;
  if (open) wave_through();
}

bool Permits::is_open() const {
  note_read(name_.key());
  return open_;
}

void Permits::release(Acquire& waiter, Acquire::Stage stage) {
  SIMCHECK_ASSERT(waiter.stage_ == Acquire::Stage::queued);
  waiter.stage_ = stage;
  visitors_.move_to_back(waiter);
  waiter.task_->executor->wake(*waiter.task_);
}

}  // namespace simcheck::detail::tasks
