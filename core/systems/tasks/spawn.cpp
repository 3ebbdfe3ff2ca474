#include <algorithm>

#include <simcheck/core/systems/tasks/spawn.hpp>

namespace simcheck::detail::tasks {

std::shared_ptr<Fiber> require_fiber(const std::shared_ptr<Fiber>& fiber) {
  if (!fiber) throw std::logic_error("simcheck: this TaskHandle has no task");
  return fiber;
}

void claim(Fiber& fiber) {
  if (fiber.state == Fiber::State::cancelled) throw Cancelled(fiber.name.text() + " was cancelled");
  if (std::exchange(fiber.claimed, true)) {
    throw std::logic_error(fmt::format("simcheck: {} has already been joined", fiber.name.text()));
  }
}

// Each stage of a join writes the target's end, since a second joiner would be refused.

bool Join::begin(Fiber& fiber) {
  note_write(target_->end_object());
  if (!target_->living()) return true;
  if (target_->observer != nullptr) {
    throw std::logic_error(
        fmt::format("simcheck: another task is already joining {}", target_->name.text()));
  }
  target_->observer = this;
  joiner_ = &fiber;
  return false;
}

bool Join::attempt(Fiber& /*fiber*/) {
  note_write(target_->end_object());
  return !target_->living();
}

bool Join::abandon(Fiber& /*fiber*/) {
  note_write(target_->end_object());
  target_->observer = nullptr;
  return true;
}

void Join::notice_end(Fiber& /*ended*/) { joiner_->executor->wake(*joiner_); }

std::string Join::awaited() const { return "task " + target_->name.text(); }

Branches::Branches(Until until, std::vector<std::shared_ptr<Fiber>> fibers)
    : until_(until), fibers_(std::move(fibers)) {
  if (until == Until::first && fibers_.empty()) {
    throw std::invalid_argument("simcheck: when_any needs at least one task");
  }
}

Branches::~Branches() {
  for (const std::shared_ptr<Fiber>& branch : fibers_) detach(*branch);
}

bool Branches::begin(Fiber& fiber) {
  parent_ = &fiber;
  living_ = fibers_.size();
  for (const std::shared_ptr<Fiber>& branch : fibers_) {
    branch->observer = this;
    fiber.executor->launch_branch(branch, fiber);
  }
  return living_ == 0;
}

bool Branches::attempt(Fiber& /*fiber*/) {
  for (const std::shared_ptr<Fiber>& branch : fibers_) note_read(branch->end_object());
  return living_ == 0;
}

bool Branches::abandon(Fiber& fiber) {
  cancel_all();
  return attempt(fiber);
}

void Branches::notice_end(Fiber& ended) {
  const bool decides =
      ended.state == Fiber::State::ended && (until_ == Until::first || ended.slot->exception);
  if (decides && decider_ == nullptr) {
    decider_ = &ended;
    cancel_all();
  }
  if (--living_ == 0) parent_->executor->wake(*parent_);
}

void Branches::cancel_all() const {
  for (const std::shared_ptr<Fiber>& branch : fibers_) cancel(*branch);
}

std::optional<std::size_t> Branches::decider() const {
  if (decider_ == nullptr) return std::nullopt;
  if (decider_->slot->exception) {
    claim(*decider_);
    std::rethrow_exception(decider_->slot->exception);
  }
  return std::ranges::find(fibers_, decider_, &std::shared_ptr<Fiber>::get) - fibers_.begin();
}

std::string Branches::awaited() const {
  const Fiber* first = blocker();
  if (first == nullptr) return "its branches";
  if (living_ == 1) return "task " + first->name.text();
  return fmt::format("{} of task {} and {} more", until_ == Until::all ? "all" : "the first",
                     first->name.text(), living_ - 1);
}

const Fiber* Branches::blocker() const {
  const auto found = std::ranges::find_if(fibers_, &Fiber::living);
  return found != fibers_.end() ? found->get() : nullptr;
}

}  // namespace simcheck::detail::tasks
