#pragma once

#include <cstdint>
#include <vector>

#include <simcheck/core/kernel/model/scheduler.hpp>
#include <simcheck/core/systems/cluster/world/faults.hpp>

namespace simcheck::detail::nemesis {

/// A probability, out of 2^32.
using Odds = std::uint64_t;

inline constexpr Odds certain = Odds{1} << 32;

inline Odds roll(Random& random) { return random.next() >> 32; }
inline bool happens(Odds odds, Random& random) { return odds != 0 && roll(random) < odds; }

/// Some kinds of fault, each with its odds.
struct FaultOdds {
  struct Entry {
    const world::FaultKind* kind;
    Odds odds;
  };

  void add(const world::FaultKind& kind, Odds odds);
  /// The kind on which a roll falls; null if it is not below the total.
  [[nodiscard]] const world::FaultKind* pick(Odds rolled) const {
    if (rolled >= total) return nullptr;
    auto entry = entries.begin();
    for (; rolled >= entry->odds; ++entry) rolled -= entry->odds;
    return entry->kind;
  }

  std::vector<Entry> entries;
  Odds total = 0;
};

/// A kind of fault that strikes nodes or links, or null if there is no budget for any. Kinds are
/// drawn in proportion to their budgets, up to four each, so those that can repeat come more often.
const world::FaultKind* draw_by_budget(const FaultBudget& budget, Random& random);

/// Odds that depend on the name of a message or a timer: none for most names, and high for a few.
/// Faults that fall evenly seldom line up, while those that keep hitting one kind of event do.
class OddsByName {
 public:
  OddsByName() = default;
  /// A seed of 0 gives no odds to any name.
  explicit OddsByName(std::uint64_t seed) : seed_(seed) {}

  /// Of every eight names, one has odds of 3 in 4, one of 2 in 4 and one of 1 in 4.
  Odds operator()(Word name) const {
    const std::uint64_t level = base::combine(seed_, name.key()) % 8;
    return seed_ != 0 && level < 3 ? (3 - level) * (certain / 4) : 0;
  }

 private:
  std::uint64_t seed_ = 0;
};

/// One kind of fault that hits a node just after it has done a certain thing, up to four
/// times in a run. Bugs that need the same rare coincidence twice are found this way.
struct TargetedFault {
  enum class Trigger : std::uint8_t { state_changed, handled, sent };

  /// Whether a message or timer of this name is a trigger. One name in four is.
  [[nodiscard]] bool aims_at(Word name) const { return base::combine(seed, name.key()) % 4 == 0; }

  const world::FaultKind* kind = nullptr;  // Null if the run has no such fault.
  Trigger trigger = Trigger::state_changed;
  Odds odds = 0;  // That it strikes when it is triggered.
  std::uint64_t seed = 0;
  std::uint64_t strikes_left = 0;
};

/// The swarm configuration of one run: which faults it has at all, how often and in what shapes.
/// Runs that each leave much out find more than runs that all have a little of everything.
struct Swarm {
  Swarm(const ClusterPlan& plan, const Scheduler& scheduler);

  FaultOdds faults;          // At each step.
  FaultOdds recoveries;      // At each step while a fault is in force.
  FaultOdds message_faults;  // At each message.

  // Reordering, which only the asynchronous envelope has.
  Odds of_delay = 0;       // That a message which is due comes much later.
  OddsByName delays;       // The same, for some kinds of message.
  OddsByName late_timers;  // That a timer of some names fires much later.
  Odds of_stall = 0;       // That all messages to or from one node come much later.
  Odds of_overtaking = 0;  // That some event comes before all that are due earlier.
  Ticks longest_delay = 0;

  // Shapes.
  OddsByName targets;  // That a node which has handled such an event is stalled or hit at once.
  TargetedFault targeted;
  Odds of_bounce = 0;  // That a node which dies restarts at once, ahead of what it had sent.
  Odds of_flap = 0;    // That a partition or a cut heals and comes back, and again after that.
};

}  // namespace simcheck::detail::nemesis
