#pragma once

#include <optional>
#include <vector>

#include <simcheck/core/systems/cluster/world/actions.hpp>

namespace simcheck::detail::cluster {

/// Plays a plan's script, and so knows what comes next in a world when nothing is left to chance:
/// the scripted fault whose time has come, or else the event that is due first.
class Script {
 public:
  explicit Script(const ClusterPlan& plan);

  struct Next {
    Action action;
    Instant time;
    std::optional<std::size_t> place_in_script = {};
  };

  /// The scripted fault that comes before the next event, if one does.
  [[nodiscard]] std::optional<Next> next_fault(const world::World& world) const;
  /// The scripted fault or the event that comes next, however far off that is.
  [[nodiscard]] std::optional<Next> upcoming(const world::World& world) const;
  /// The same up to the horizon, and then `stabilise` if the plan has it.
  [[nodiscard]] std::optional<Action> calm(const world::World& world) const;

  /// Call this before each action is applied. It returns when a fault is meant to happen.
  Instant advance(const Action& action, const world::World& world) {
    return left_ == 0 && world::is_event(action) ? world.now() : follow(action, world);
  }

  /// Whether chance may inflict a fault on a node. It must not undo what the script does, or spend
  /// the budget that the rest of the script needs.
  [[nodiscard]] bool leaves_to_chance(Fault fault, NodeId node, const world::World& world) const;

  /// How many of the script's faults are yet to come.
  [[nodiscard]] std::size_t left() const { return left_; }
  void set_left(std::size_t count) { left_ = count; }

 private:
  Instant follow(const Action& action, const world::World& world);

  std::vector<const ScriptedFault*> faults_;  // From the last to the first.
  std::size_t left_;
};

/// Whether an event is due before the faults end or, in a stable world, before the run does.
inline bool has_event_to_come(const world::World& world) {
  return world.agenda().has_ready() && world.agenda().first_due() <= world.end();
}

}  // namespace simcheck::detail::cluster
