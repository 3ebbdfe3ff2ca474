#pragma once

#include <cstdint>
#include <vector>

#include <simcheck/core/kernel/model/step.hpp>
#include <simcheck/core/systems/cluster/world/disk_queue.hpp>
#include <simcheck/core/systems/cluster/world/network.hpp>
#include <simcheck/core/systems/cluster/world/timers.hpp>

// A world is a cluster without the user's types: all that surrounds the nodes.
//
// The `Agenda` has the time and every `Event` that is yet to happen. `Hosts` has each machine's
// status, clock and disk. Over those two, the `Network` looks after messages and links, `Timers`
// after timers, and the `DiskQueue` after disk requests in flight. `World` owns them all, with the
// budget of faults. Above it, actions.hpp says which steps are enabled, and faults.hpp has a table
// of what each kind of fault does.
//
// Calls go one way only, and the world never calls a node. A step that concerns a node gives back a
// `NodeCall`. The cluster runs that handler, which reads the world and writes to an `Outbox`, and
// then posts the outbox to the world.
namespace simcheck::detail::world {

/// What a step requires of the owner of the nodes and of the messages' contents.
struct NodeCall {
  enum class Kind : std::uint8_t {
    none,
    deliver,   // Hands the node the message from `from`, whose contents are still under `slot`.
    fire,      // Tells it that the timer `name` has fired.
    complete,  // Does the disk request still under `slot`, and tells the node how it ended.
    start,     // Builds it and starts it.
    stop,      // Tells it that it is to stop, and then ends its process.
    kill,      // Ends its process.
    crash,     // Ends its process, and cuts its host's power.
    copy,      // Gives the message in the slot `copy` the contents of the one in `slot`.
  };

  Kind kind = Kind::none;
  NodeId node = {};
  NodeId from = {};
  Slot slot = no_slot;
  Slot copy = no_slot;
  Word name = {};
};

/// A world but for its events. Snapshots have this layout, whichever part holds a field.
struct WorldState {
  Instant now;
  Instant end;
  bool stable = false;
  std::vector<Host> hosts;
  std::vector<Network::Link> cuts;
  std::vector<Disk> disks;
  FaultBudget budget;
  std::uint32_t serial = 0;
  SIMCHECK_FIELDS(now, bookkeeping(end), stable, per_node(hosts), multiset(cuts), per_node(disks),
                  budget, bookkeeping(serial))
};

class World {
 public:
  /// The plan must be valid, and outlive the world.
  explicit World(const ClusterPlan& plan);
  World(const World& other) : World(other.plan()) { *this = other; }
  World& operator=(const World& other);
  ~World() = default;

  [[nodiscard]] const ClusterPlan& plan() const { return hosts_.plan(); }
  [[nodiscard]] Instant now() const { return agenda_.now(); }

  [[nodiscard]] const Agenda& agenda() const { return agenda_; }
  [[nodiscard]] const Hosts& hosts() const { return hosts_; }
  [[nodiscard]] const Network& network() const { return network_; }
  [[nodiscard]] const Timers& timers() const { return timers_; }
  [[nodiscard]] const DiskQueue& disk_queue() const { return disk_queue_; }
  [[nodiscard]] const FaultBudget& budget() const { return budget_; }
  Agenda& agenda() { return agenda_; }
  Hosts& hosts() { return hosts_; }
  Network& network() { return network_; }
  Timers& timers() { return timers_; }
  DiskQueue& disk_queue() { return disk_queue_; }
  FaultBudget& budget() { return budget_; }

  /// Whether `stabilise` has happened.
  [[nodiscard]] bool is_stable() const { return stable_; }
  /// When the faults end or, once the world is stable, the run.
  [[nodiscard]] Instant end() const { return end_; }
  /// Whether any fault is in force that a recovery could undo.
  [[nodiscard]] bool is_faulted() const { return hosts_.any_faulted() || !network_.is_whole(); }
  /// Whether this node has a fault that `stabilise` could leave in force.
  [[nodiscard]] bool is_faulted(NodeId node) const;

  // Steps.

  /// Moves time on to `planned`, or to a record's time, as far as the envelope allows.
  void move_time(Instant earliest, Instant planned, Step& step) {
    agenda_.set_now(step.when(std::max(now(), earliest), agenda_.first_deadline(), planned));
  }

  /// Makes an enabled event happen.
  NodeCall take_event(Slot slot, Step& step);

  /// The disk of a node that is running. Faults spare those of clients.
  DiskIo disk(NodeId node, Step& step);

  /// The first half of ending a process: fences it, and takes its timers and its mailbox. The owner
  /// then destroys the node.
  void bring_down(NodeId node, bool loses_power, Step& step);
  /// The second half, which decides what its disk keeps, and what comes of its requests.
  void release_disk(NodeId node, bool loses_power, Step& step);

  /// Spends the rest of the budget, and makes deadlines bind until the run ends.
  void become_stable();
  /// After a fault: loses the messages that can no longer exist, and finds which events are ready.
  void refresh(Step& step);

  // As a state. See state.cpp.

  [[nodiscard]] WorldState state() const;
  /// Takes on a state with no events. Add them to the agenda, and then call `find_ready_events`.
  void reset(WorldState state);
  void find_ready_events();

  /// The state, and under `events` those of `agenda().in_order()`.
  [[nodiscard]] Value save() const;
  /// Event number i goes into slot i. Throws InputError.
  void load(const Value& saved);
  void pack(fields::Packer& packer) const;
  void unpack(fields::Unpacker& unpacker);
  void verify() const;

  /// All but the events, whose identity includes their contents.
  template <class Sink>
  void identify(Sink& sink) const {
    sink.instant(now());
    fields::identify(sink, stable_);
    fields::identify(sink, hosts_);
    fields::identify(sink, network_);
    fields::identify(sink, budget_);
  }

 private:
  [[nodiscard]] bool can_happen(Slot slot) const;

  Hosts hosts_;
  Agenda agenda_;
  Network network_{hosts_, agenda_};
  Timers timers_{hosts_, agenda_};
  DiskQueue disk_queue_{hosts_, agenda_};
  FaultBudget budget_;
  Instant end_;
  bool stable_ = false;
};

}  // namespace simcheck::detail::world
