#pragma once

#include <cstdint>
#include <vector>

#include <simcheck/core/kernel/base/word_map.hpp>
#include <simcheck/core/kernel/model/scheduler.hpp>

namespace simcheck::detail::schedulers {

/// Probabilistic concurrency testing (Burckhardt and others, ASPLOS 2010).
///
/// Each actor has a random priority, and the enabled actor with the highest always goes next. At
/// `depth - 1` random change points, the actor that has just stepped drops below the rest. Among n
/// actors, a bug that needs `depth` orderings within the first `steps` steps is then met with a
/// probability of at least 1 / (n * steps^(depth - 1)).
///
/// After `steps` steps it picks uniformly, since strict priorities would let an actor that polls
/// starve the one that it waits for. Faults come as often as they do without priorities.
class PctScheduler final : public Scheduler {
 public:
  /// For a run of which nothing is known: draws a depth of 1 to 4, and 8 to 512 steps.
  explicit PctScheduler(std::uint64_t seed);

  /// Both numbers must be at least 1.
  PctScheduler(std::uint64_t seed, unsigned depth, std::uint64_t steps);

  const Action* pick(const Actions& enabled) override;
  [[nodiscard]] bool picks_every_step() const override { return true; }

 private:
  void place_change_points(unsigned depth);
  std::uint64_t priority_of(Word actor);
  const Action* most_urgent(const Actions& enabled);

  std::uint64_t steps_;
  std::uint64_t taken_ = 0;
  std::vector<std::uint64_t> change_points_;  // At step [i], the priority drops to i + 1.
  base::WordMap<std::uint64_t> priorities_;   // 0 until one is drawn.
};

}  // namespace simcheck::detail::schedulers
