#include <algorithm>
#include <utility>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/shrink/gate/gate.hpp>

namespace simcheck::detail::shrink::gate {
namespace {

/// Thrown to end the pass in progress.
struct OutOfEffort {};

/// A pass may replay this many steps and values without a clear gain, which takes about a second.
/// That is enough to try each single deletion in a record of 1,700 steps. It always gets enough
/// candidates to halve its way through a record of any length.
constexpr std::uint64_t most_fruitless_work = 3'000'000;
constexpr std::uint64_t least_fruitless_candidates = 64;

std::uint64_t key_of(const Value& value) {
  std::uint64_t key = base::combine(base::hash_bytes(value.text), static_cast<int>(value.kind));
  for (const Value& item : value.items) {
    key = base::combine(key ^ base::hash_bytes(item.key), key_of(item));
  }
  return key;
}

std::uint64_t key_of(const run::RecordedStep& step) {
  std::uint64_t key = step.action.key();
  const auto add = [&key](auto number) {
    key = base::combine(key, static_cast<std::uint64_t>(number));
  };
  add(step.time.value_or(-1));
  add(step.id);
  add(step.cause.value_or(-1));
  add(step.rank);
  for (const run::Choice& choice : step.choices) {
    add(choice.label.key());
    add(choice.occurrence);
    add(choice.drawn ? key_of(choice.drawn->value) : static_cast<std::uint64_t>(choice.value));
  }
  return key;
}

/// A hash of all that decides how a candidate replays.
std::uint64_t key_of(const run::Record& candidate) {
  std::uint64_t key = base::combine(key_of(candidate.setup.plan), candidate.loop.value_or(-1));
  if (candidate.start) key = base::combine(key, key_of(*candidate.start));
  for (const run::RecordedStep& step : candidate.steps) key = base::combine(key, key_of(step));
  return key;
}

}  // namespace

Gate::Gate(run::Record failing, Task task)
    : task_(std::move(task)),
      target_(failing.failure.value()),
      best_(std::move(failing)),
      size_(size_of(best_, *task_.plan_shape)) {}

bool Gate::offer(const run::Record& candidate) {
  if (task_.out_of_budget && task_.out_of_budget()) throw OutOfBudget();
  spend_effort();
  if (!tried_.insert(key_of(candidate)).second) return false;

  // A longer run can only be smaller by having fewer preemptions.
  std::optional<run::Record> happened =
      task_.run(candidate, size_.preemptions == 0 ? std::optional(size_.steps) : std::nullopt);
  if (!happened || !happened->failure) return false;
  if (!happened->failure->is_like(target_)) {
    note_other(std::move(*happened));
    return false;
  }
  RecordSize size = size_of(*happened, *task_.plan_shape);
  if (size >= size_) return false;
  best_ = std::move(*happened);
  size_ = std::move(size);
  ++accepted_;
  return true;
}

bool Gate::offer_plan(const run::Record& candidate) {
  if (offer(candidate)) return true;
  run::Record faults_alone = candidate;
  faults_alone.loop.reset();
  const auto is_calm = [](const run::RecordedStep& step) { return !step.action.fault; };
  return std::erase_if(faults_alone.steps, is_calm) > 0 && offer(faults_alone);
}

bool Gate::run_pass(void (*pass)(Gate&)) {
  in_pass_ = true;
  fruitless_ = 0;
  weight_at_last_gain_ = size_.weight();
  bool finished = true;
  try {
    pass(*this);
  } catch (const OutOfEffort&) {
    finished = false;
  }
  in_pass_ = false;
  return finished;
}

void Gate::spend_effort() {
  if (!in_pass_) return;
  if (is_clear_gain(size_.weight(), weight_at_last_gain_)) {
    weight_at_last_gain_ = size_.weight();
    fruitless_ = 0;
  }
  ++fruitless_;
  if (fruitless_ > least_fruitless_candidates &&
      fruitless_ * size_.weight() > most_fruitless_work) {
    throw OutOfEffort();
  }
}

void Gate::restart_from(run::Record failing) {
  SIMCHECK_ASSERT(failing.failure && failing.failure->is_like(target_));
  best_ = std::move(failing);
  size_ = size_of(best_, *task_.plan_shape);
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

}  // namespace simcheck::detail::shrink::gate
