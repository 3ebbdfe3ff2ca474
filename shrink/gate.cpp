#include <algorithm>
#include <utility>

#include <simcheck/core/kernel/fields/text.hpp>
#include <simcheck/shrink/gate.hpp>

namespace simcheck::detail::shrink {
namespace {

/// A hash of all that decides how a candidate replays.
std::uint64_t key_of(const run::Record& candidate) {
  std::uint64_t key = base::hash_bytes(fields::to_text(candidate.setup.plan));
  const auto add = [&key](auto number) {
    key = base::combine(key, static_cast<std::uint64_t>(number));
  };
  add(candidate.loop.value_or(-1));
  for (const run::RecordedStep& step : candidate.steps) {
    add(step.action.key());
    add(step.time.value_or(-1));
    add(step.id);
    add(step.cause.value_or(-1));
    add(step.rank);
    for (const run::Choice& choice : step.choices) {
      add(choice.label.key() + choice.occurrence);
      add(choice.value);
    }
  }
  return key;
}

}  // namespace

Gate::Gate(run::Record failing, const fields::Shape& plan_shape, Runner run,
           std::function<bool()> out_of_budget)
    : plan_shape_(&plan_shape),
      run_(std::move(run)),
      out_of_budget_(std::move(out_of_budget)),
      target_(failing.failure.value()),
      best_(std::move(failing)),
      size_(size_of(best_, plan_shape)) {}

bool Gate::offer(const run::Record& candidate) {
  if (out_of_budget_ && out_of_budget_()) throw OutOfBudget();
  if (!tried_.insert(key_of(candidate)).second) return false;

  // A longer run can only be smaller by having fewer preemptions.
  std::optional<run::Record> happened =
      run_(candidate, size_.preemptions == 0 ? std::optional(size_.steps) : std::nullopt);
  if (!happened || !happened->failure) return false;
  if (!happened->failure->is_like(target_)) {
    note_other(std::move(*happened));
    return false;
  }
  const RecordSize size = size_of(*happened, *plan_shape_);
  if (size >= size_) return false;
  best_ = std::move(*happened);
  size_ = size;
  ++accepted_;
  return true;
}

void Gate::restart_from(run::Record failing) {
  best_ = std::move(failing);
  size_ = size_of(best_, *plan_shape_);
  forgotten_ += tried_.size();
  tried_.clear();  // What was too large before may not be now.
}

void Gate::note_other(run::Record record) {
  const auto like = std::ranges::find_if(
      others_, [&](const run::Record& other) { return other.failure->is_like(*record.failure); });
  if (like == others_.end()) {
    others_.push_back(std::move(record));
  } else if (record.steps.size() < like->steps.size()) {
    *like = std::move(record);
  }
}

Shrunk Gate::result(bool minimal) const {
  return {best_, others_, forgotten_ + tried_.size(), minimal};
}

}  // namespace simcheck::detail::shrink
