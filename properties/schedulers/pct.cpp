#include <stdexcept>

#include <simcheck/properties/schedulers/pct.hpp>

namespace simcheck::detail::schedulers {
namespace {

/// An action without an actor, such as `read 0`, most likely belongs to what it names first.
Word contender_of(const Action& action) {
  if (!action.actor.empty()) return action.actor;
  return action[0].empty() ? action.verb : action[0];
}

}  // namespace

PctScheduler::PctScheduler(std::uint64_t seed)
    : Scheduler(seed), steps_(std::uint64_t{1} << setting("pct-steps", 3, 9)) {
  place_change_points(static_cast<unsigned>(setting("pct-depth", 1, 4)));
}

PctScheduler::PctScheduler(std::uint64_t seed, unsigned depth, std::uint64_t steps)
    : Scheduler(seed), steps_(steps) {
  if (depth == 0 || steps == 0) {
    throw std::invalid_argument("PCT needs a depth and a number of steps of at least 1");
  }
  place_change_points(depth);
}

void PctScheduler::place_change_points(unsigned depth) {
  for (unsigned i = 1; i < depth; ++i) change_points_.push_back(1 + random().below(steps_));
}

/// Drawing a priority when an actor first appears gives a random order of all that ever will.
std::uint64_t PctScheduler::priority_of(Word actor) {
  constexpr std::uint64_t above_every_drop = std::uint64_t{1} << 63;
  std::uint64_t& priority = priorities_[actor];
  if (priority == 0) priority = random().next() | above_every_drop;
  return priority;
}

/// Uniform among the ordinary actions of the actor with the highest priority.
const Action* PctScheduler::most_urgent(const Actions& enabled) {
  const Action* best = nullptr;
  std::uint64_t highest = 0;
  std::uint64_t ties = 0;
  for (const Action& action : enabled) {
    if (action.fault) continue;
    const std::uint64_t priority = priority_of(contender_of(action));
    if (priority > highest) {
      best = &action;
      highest = priority;
      ties = 1;
    } else if (priority == highest && random().below(++ties) == 0) {
      best = &action;
    }
  }
  return best;
}

const Action* PctScheduler::pick(const Actions& enabled) {
  const Action* uniform = Scheduler::pick(enabled);
  if (uniform == nullptr || uniform->fault || taken_ == steps_) return uniform;

  const Action* picked = most_urgent(enabled);
  ++taken_;
  for (std::size_t i = 0; i < change_points_.size(); ++i) {
    if (change_points_[i] == taken_) priorities_[contender_of(*picked)] = i + 1;
  }
  return picked;
}

}  // namespace simcheck::detail::schedulers
