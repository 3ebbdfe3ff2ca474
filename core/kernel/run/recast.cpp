#include <algorithm>
#include <tuple>
#include <vector>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/kernel/run/recast.hpp>

namespace simcheck::detail::run {
namespace {

constexpr Word recast_label = "simcheck-recast";

/// Whether the two differ at most in arguments of the same kind as the candidate's actor.
bool can_stand_in(const Action& candidate, const Action& wanted) {
  const auto is_actor = [&candidate](Word word) {
    return word.suffix() && candidate.actor.suffix() && word.stem() == candidate.actor.stem();
  };
  return candidate.verb == wanted.verb &&
         std::ranges::equal(candidate.arguments, wanted.arguments, [&](Word one, Word other) {
           return one == other || (is_actor(one) && is_actor(other));
         });
}

}  // namespace

void ask_for_recasting(RecordedStep& step, std::uint32_t seed, bool even_if_enabled) {
  step.choices.push_back({recast_label, even_if_enabled ? 1U : 0U, seed});
}

bool asks_for_recasting(const RecordedStep& step) {
  return !step.choices.empty() && step.choices.back().label == recast_label;
}

RecordedStep recast(RecordedStep step, const Actions& enabled) {
  SIMCHECK_ASSERT(asks_for_recasting(step));
  const Choice request = step.choices.back();
  step.choices.pop_back();
  std::vector<const Action*> stand_ins;
  for (const Action& action : enabled) {
    if (request.occurrence == 0 && action.is_like(step.action)) return step;
    if (can_stand_in(action, step.action)) stand_ins.push_back(&action);
  }
  if (stand_ins.empty()) return step;

  // In a short run, a step is mostly an effect of one just before it. So the lesser of two picks,
  // among the newest first, does better than a uniform one.
  const auto age = [](const Action* action) {
    return std::tuple(action->cause, action->handle, action);
  };
  std::ranges::sort(stand_ins, std::greater(), age);
  Random random(static_cast<std::uint64_t>(request.value));
  const std::uint64_t first = random.below(stand_ins.size());
  const Action* const picked = stand_ins[std::min(first, random.below(stand_ins.size()))];
  step.action = *picked;
  step.cause.reset();
  step.rank = static_cast<std::uint32_t>(std::ranges::count_if(stand_ins, [&](const Action* other) {
    return other->is_like(*picked) && age(other) <= age(picked);
  }));
  return step;
}

}  // namespace simcheck::detail::run
