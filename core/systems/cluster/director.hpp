#pragma once

#include <array>
#include <optional>
#include <vector>

#include <simcheck/core/systems/cluster/verbs.hpp>
#include <simcheck/core/systems/cluster/world.hpp>

namespace simcheck::detail::cluster {

/// Decides what happens next in a world: what is due, what the script says or, in a random run,
/// what this run's mix of faults brings. None of that is part of the world's identity.
class Director {
 public:
  explicit Director(const ClusterPlan& plan);

  struct Cue {
    Action action;
    Instant time;
    std::optional<std::size_t> place_in_script = {};
  };

  /// The scripted fault or the event that comes next, however far off that is.
  [[nodiscard]] std::optional<Cue> upcoming(const World& world) const;
  [[nodiscard]] std::optional<Action> calm(const World& world) const;
  /// It may make events due later, which changes no more than what it will draw next.
  std::optional<Action> draw(World& world, Scheduler& scheduler);

  /// Call this before each action is applied. It returns when a fault is meant to happen.
  Instant prepare(const Action& action, const World& world) {
    last_actor_ = (action.actor.is_node() ? action.actor : Word()).node();
    last_event_ = action.is("deliver") ? action[2] : action.is("timer") ? action[1] : Word();
    return script_left_ == 0 && !action.is("resume") ? world.now() : follow_script(action, world);
  }

  /// How many of the script's faults are yet to come.
  [[nodiscard]] std::size_t script_left() const { return script_left_; }
  void set_script_left(std::size_t count) { script_left_ = count; }

 private:
  /// Odds, out of 2^32.
  using Odds = std::uint64_t;

  /// One run's temperament.
  struct Mix {
    std::array<Odds, fault_kinds.size()> of_fault{};  // At each step; a message's, at each message.
    Odds of_any_fault = 0;
    Odds of_any_recovery = 0;
    Odds of_straggler = 0;  // That a message which is due comes much later.
    Odds of_stall = 0;      // That all messages to or from a node do.
    Odds of_haste = 0;      // That some event overtakes all the rest.
    Ticks longest_delay = 0;

    // Faults that fall evenly seldom line up. So a run may also bear a grudge against some kinds of
    // event: it delays most messages of one kind, or ambushes a node that has just handled another.
    std::uint64_t delay_grudges = 0;  // Seeds for `grudge`; 0 if there are none.
    std::uint64_t ambush_grudges = 0;
  };

  struct Stall {
    NodeId node;
    Instant until;
    bool inward = false;
    bool outward = false;
  };

  [[nodiscard]] std::optional<Cue> next_scripted(const World& world) const;
  Instant follow_script(const Action& action, const World& world);

  static Mix draw_mix(const World& world, const Scheduler& scheduler);
  [[nodiscard]] NodeId victim(const World& world, Random& random) const;
  [[nodiscard]] std::optional<Action> draw_fault(NodeId node, const World& world, Random& random,
                                                 Odds roll, bool recovery) const;
  [[nodiscard]] std::optional<Action> aim(Fault fault, NodeId node, const World& world,
                                          Random& random) const;
  [[nodiscard]] bool is_free(Fault fault, NodeId node, const World& world) const;
  std::optional<Action> ambush(const World& world, Random& random);
  void stall(NodeId node, const World& world, Random& random);
  void hold_back_messages(World& world, Random& random);
  [[nodiscard]] Action draw_event(const World& world, Random& random) const;

  std::vector<const ScriptedFault*> script_;  // From the last to the first.
  std::size_t script_left_;
  std::optional<Mix> mix_;
  Stall stall_;
  NodeId last_actor_;
  Word last_event_;  // The name of the message or timer that it handled, if it did.
};

}  // namespace simcheck::detail::cluster
