#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <simcheck/core/systems/cluster/nemesis/swarm.hpp>
#include <simcheck/core/systems/cluster/nemesis/untimed_order.hpp>
#include <simcheck/core/systems/cluster/script.hpp>
#include <simcheck/core/systems/cluster/world/outbox.hpp>

// The random strategy of a cluster, which a run keeps in its Scheduler.
//
// On its first step a `Nemesis` draws the run's `Swarm`: which kinds of fault the run has, at what
// rates and in what shapes. At each step it then looks at the world and gives one enabled action.
// It works from the table of faults in world/faults.hpp, and knows nothing of any protocol. The
// names of messages and timers are only keys to it, of which each run singles out a few at random.
//
// Faults have three shapes besides falling evenly. A targeted fault hits a node just after a
// trigger, several times in a run. A bounce restarts a node straight after its death, ahead of the
// messages that it had sent. A flap is a partition or a cut that heals and comes back.
namespace simcheck::detail::nemesis {

/// What the nemesis can see of the nodes, whose types it does not know.
struct NodeObserver {
  const world::Outbox* outbox = nullptr;  // Tells what the last handler sent.
  /// Null if nodes have no field list. Whatever sends or sets something then counts as a change.
  std::uint64_t (*fingerprint)(const void* owner, NodeId node) = nullptr;
  const void* owner = nullptr;
};

/// Decides each step of one random run: which event comes next, and when a fault strikes or ends.
///
/// It belongs to the run and not to the model, so no snapshot or record holds any of it. It mostly
/// takes events as they fall due. To reorder them it postpones some in the world's agenda, which
/// changes what is due first and nothing that is enabled. One that takes over from a prefix picks
/// events in an `UntimedOrder` instead.
class Nemesis {
 public:
  /// An enabled action, or nothing to end the run.
  std::optional<Action> draw(world::World& world, const cluster::Script& script,
                             Scheduler& scheduler, const NodeObserver& observer = {});

 private:
  /// What one call of `draw` works with.
  struct Turn {
    world::World& world;
    const cluster::Script& script;
    Random& random;
    const NodeObserver& observer;
  };

  /// The step that was drawn last.
  struct LastStep {
    std::optional<NodeId> node;  // Nothing for a client, since faults spare those.
    Word event;                  // The name of the message or timer, if it handled one.
    bool was_up = false;
    bool is_watched = false;  // The targeted fault strikes, if this step triggers it.
    // Then, the node's fingerprint or the agenda's serial before the step.
    std::uint64_t before = 0;
  };

  /// A time for which the messages to or from one node are held back.
  struct Stall {
    NodeId node;
    Instant until;
    bool inward = false;
    bool outward = false;
  };

  /// A partition or a cut that comes and goes.
  struct Flap {
    ScriptedFault fault;
    Ticks period = 0;
    Instant next;  // When it next heals or comes back.
    bool in_force = true;
  };

  // Each function that returns a bool says whether it has chosen a fault, and leaves it in
  // `fault_`.

  bool begin(const Turn& turn, const Scheduler& scheduler);

  // Shapes of faults.
  bool follow_up(const Turn& turn);
  [[nodiscard]] bool is_triggered(const Turn& turn) const;
  bool bounce(const Turn& turn, NodeId node);
  bool flap(const Turn& turn);
  void begin_flap(const Turn& turn, const Action& action);

  // Single faults.
  bool draw_fault(const Turn& turn);
  bool draw_recovery(const Turn& turn);
  bool hit(const Turn& turn, NodeId node);
  bool inflict(const Turn& turn, const world::FaultKind& kind, NodeId node);
  bool choose(const std::optional<Action>& fault);
  [[nodiscard]] NodeId victim(const Turn& turn) const;

  // Events.
  void stall(const Turn& turn, NodeId node);
  void hold_back_events(const Turn& turn);
  void delay(const Turn& turn, world::Slot slot, Instant until);
  std::optional<Action> draw_event(const Turn& turn);

  std::optional<Swarm> swarm_;
  std::optional<UntimedOrder> untimed_;
  Action fault_;
  LastStep last_;
  Stall stall_;
  std::optional<Flap> flap_;
  std::vector<std::uint32_t> delayed_;  // By slot, the serial of a message that has had its delay.
};

}  // namespace simcheck::detail::nemesis
