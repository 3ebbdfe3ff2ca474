#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include <simcheck/core/kernel/base/hash.hpp>
#include <simcheck/core/systems/scheduling/actor_scheduler.hpp>
#include <simcheck/properties/schedulers/actor_schedulers.hpp>
#include <simcheck/properties/schedulers/priority_queue.hpp>

namespace simcheck::detail::schedulers {
namespace {

using scheduling::ActorScheduler;
using scheduling::Intent;

/// The entry for an actor, which starts as a default one.
template <class T>
T& entry_of(std::vector<T>& table, ActorNumber actor) {
  constexpr std::size_t usual_actors = 16;
  if (actor >= table.size()) table.resize(std::max(usual_actors, 2 * std::size_t{actor}));
  return table[actor];
}

/// Each actor keeps one random priority. At `depth - 1` random steps among the first `steps`, the
/// actor that steps drops below all others. So does an actor that yields, or it could starve the
/// one that it waits for. After `steps` steps, an actor draws a new priority for each step.
class ActorPct final : public ActorScheduler {
 public:
  explicit ActorPct(std::uint64_t seed)
      : ActorScheduler(seed), steps_(std::uint64_t{1} << setting("pct-steps", 3, 10)) {
    const std::int64_t depth = setting("pct-depth", 1, std::ssize(change_points_) + 1);
    for (std::int64_t i = 1; i < depth; ++i) change_points_[i - 1] = 1 + random().below(steps_);
  }

  void enable(ActorNumber actor, const Intent& intent) override {
    if (enabled_.contains(actor)) return;
    std::uint64_t& priority = entry_of(priorities_, actor);
    if (taken_ >= steps_) {
      priority = random().next() | 1;
    } else if (intent.yields) {
      priority = --lowest_;
    } else if (priority == 0) {
      priority = random().next() | first_drop;
    }
    enabled_.set(actor, priority);
  }

  void disable(ActorNumber actor) override { enabled_.erase(actor); }

  ActorNumber choose() override {
    const ActorNumber actor = enabled_.pop();
    if (std::ranges::count(change_points_, ++taken_) > 0) priorities_[actor] = --lowest_;
    return actor;
  }

 private:
  static constexpr std::uint64_t first_drop = std::uint64_t{1} << 63;

  std::uint64_t steps_;
  std::array<std::uint64_t, 3> change_points_ = {};
  std::uint64_t taken_ = 0;
  std::uint64_t lowest_ = first_drop;
  std::vector<std::uint64_t> priorities_;  // 0 until one is drawn.
  PriorityQueue enabled_;
};

/// Each pending operation has a random priority, which it keeps until a conflicting operation is
/// taken. Orders that differ only in independent steps then count nearly as one.
class Pos final : public ActorScheduler {
 public:
  using ActorScheduler::ActorScheduler;

  void enable(ActorNumber actor, const Intent& intent) override {
    if (enabled_.contains(actor)) return;
    entry_of(intents_, actor) = intent;
    enabled_.set(actor, random().next());
  }

  void disable(ActorNumber actor) override { enabled_.erase(actor); }

  ActorNumber choose() override {
    const ActorNumber actor = enabled_.pop();
    redraw_conflicts(intents_[actor]);
    return actor;
  }

 private:
  /// Among more actors than this, only so many are looked at, which keeps the cost of a step flat.
  static constexpr std::size_t most_compared = 8;

  void redraw_conflicts(const Intent& taken) {
    if (taken.object == 0 && !taken.yields) return;
    const std::size_t size = enabled_.size();
    const std::size_t first = size > most_compared ? random().below(size - most_compared + 1) : 0;
    std::array<ActorNumber, most_compared> conflicting = {};
    std::size_t count = 0;
    for (std::size_t i = first; i < std::min(size, first + most_compared); ++i) {
      const Intent& other = intents_[enabled_[i].actor];
      // An actor that waits in a loop may be waiting for any of the others.
      if (taken.yields || (other.object == taken.object && (other.writes || taken.writes))) {
        conflicting[count++] = enabled_[i].actor;
      }
    }
    for (std::size_t i = 0; i < count; ++i) enabled_.set(conflicting[i], random().next());
  }

  std::vector<Intent> intents_;
  PriorityQueue enabled_;
};

/// A run selects some of the objects. An actor that is about to use one is held there, and the
/// others go on by random priorities. Held actors are let through one at a time, each with a chance
/// in proportion to its weight, wherever in the run it started.
///
/// The published algorithm weighs an actor by the accesses that it has left, which it counts in an
/// earlier run. A run here depends on its seed alone, so it draws the weights. Half of the runs
/// also count the actors that are held at one place in the code as one, so that a reader among a
/// hundred writers goes first as often as all the writers together.
class Surw final : public ActorScheduler {
 public:
  explicit Surw(std::uint64_t seed)
      : ActorScheduler(seed),
        salt_(random().next()),
        selection_mask_((std::uint64_t{1} << setting("surw-sparseness", 0, 3)) - 1),
        weight_bits_(3 * setting("surw-weights", 0, 1)),
        by_place_(setting("surw-by-place", 0, 1) != 0),
        patient_(setting("surw-patient", 0, 2) != 0) {}

  void enable(ActorNumber actor, const Intent& intent) override {
    Actor& state = entry_of(actors_, actor);
    if (state.held || free_.contains(actor)) return;
    if (intent.object == 0 || (base::combine(salt_, intent.object) & selection_mask_) != 0) {
      free_.set(actor, random().next());
      return;
    }
    if (state.weight == 0) state.weight = 1U << random().between(0, weight_bits_);
    state.held = true;
    state.group = by_place_ ? intent.place : 0;
    Group& group = entry_of(groups_, state.group);
    if (group.members.empty()) add(busy_groups_, state.group, groups_);
    add(group.members, actor, actors_);
    ++held_;
  }

  void disable(ActorNumber actor) override {
    free_.erase(actor);
    if (entry_of(actors_, actor).held) let_go(actor);
  }

  ActorNumber choose() override {
    if (held_ == 0) return free_.pop();
    const bool goes_on = !free_.empty() && free_.top().priority >= release_priority_ &&
                         ++steps_held_ < longest_hold + (steps_per_held_actor * held_);
    return goes_on ? free_.pop() : release_one();
  }

 private:
  // An actor that loops until a held one has moved must not use up the run. The limit grows with
  // the held actors, so that a hundred threads can be started before the first is let through.
  static constexpr std::uint64_t longest_hold = 128;
  static constexpr std::uint64_t steps_per_held_actor = 16;

  /// In no meaningful order. Each member's own entry has its `position` in the set.
  using Set = std::vector<std::uint32_t>;

  struct Actor {
    std::uint32_t weight = 0;  // 0 until one is drawn.
    std::uint32_t group = 0;
    std::uint32_t position = 0;
    bool held = false;
  };

  struct Group {
    Set members;
    std::uint32_t position = 0;
  };

  static void add(Set& set, std::uint32_t member, auto& entries) {
    entries[member].position = static_cast<std::uint32_t>(set.size());
    set.push_back(member);
  }

  static void remove(Set& set, std::uint32_t member, auto& entries) {
    set[entries[member].position] = set.back();
    entries[set.back()].position = entries[member].position;
    set.pop_back();
  }

  std::uint32_t any_of(const Set& set) { return set[random().below(set.size())]; }

  ActorNumber release_one() {
    steps_held_ = 0;
    // A patient run lets an actor through only when no other can move.
    if (!patient_) release_priority_ = random().next();
    for (;;) {
      const ActorNumber actor = any_of(groups_[any_of(busy_groups_)].members);
      if (random().below(std::uint64_t{1} << weight_bits_) >= actors_[actor].weight) continue;
      let_go(actor);
      return actor;
    }
  }

  void let_go(ActorNumber actor) {
    const std::uint32_t group = actors_[actor].group;
    actors_[actor].held = false;
    remove(groups_[group].members, actor, actors_);
    if (groups_[group].members.empty()) remove(busy_groups_, group, groups_);
    --held_;
  }

  std::uint64_t salt_;
  std::uint64_t selection_mask_;  // One object in `selection_mask_ + 1` is selected.
  std::int64_t weight_bits_;
  bool by_place_;
  bool patient_;
  std::uint64_t release_priority_ = 0;
  std::uint64_t steps_held_ = 0;
  std::uint64_t held_ = 0;
  std::vector<Actor> actors_;
  std::vector<Group> groups_;
  Set busy_groups_;
  PriorityQueue free_;
};

}  // namespace

std::unique_ptr<Scheduler> make_actor_pct(std::uint64_t seed) {
  return std::make_unique<ActorPct>(seed);
}

std::unique_ptr<Scheduler> make_pos(std::uint64_t seed) { return std::make_unique<Pos>(seed); }

std::unique_ptr<Scheduler> make_surw(std::uint64_t seed) { return std::make_unique<Surw>(seed); }

}  // namespace simcheck::detail::schedulers
