#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <simcheck/core/kernel/model/step.hpp>
#include <simcheck/core/systems/cluster/agenda.hpp>
#include <simcheck/core/systems/cluster/clock.hpp>
#include <simcheck/core/systems/cluster/plan.hpp>
#include <simcheck/core/systems/disk/disk.hpp>

namespace simcheck::detail::cluster {

/// The user's nodes and messages, whose types the world does not know.
class Residents {
 public:
  Residents() = default;
  Residents(const Residents&) = delete;
  Residents& operator=(const Residents&) = delete;

  /// Builds the node and starts it.
  virtual void start(NodeId node) = 0;
  /// The message must be taken out of its slot before the handler runs.
  virtual void deliver(NodeId node, NodeId from, Slot message) = 0;
  virtual void fire(NodeId node, Word timer) = 0;
  virtual void stop(NodeId node) = 0;
  virtual void destroy(NodeId node) = 0;
  /// The node has lived through a handler.
  virtual void handled(NodeId node, Step& step) = 0;

  virtual void copy_message(Slot original, Slot copy) = 0;
  virtual std::string describe_message(Slot message) = 0;

 protected:
  ~Residents() = default;
};

/// The machine that a node runs on.
struct Host {
  enum class Status : std::uint8_t { down, running, paused };

  Status status = Status::down;
  bool outcast = false;
  bool disk_is_out = false;
  std::uint32_t side = 0;  // Of the partitions in force.
  std::uint32_t life = 0;  // Counts its starts.
  NodeClock clock;
  SIMCHECK_FIELDS(status, outcast, disk_is_out, side, bookkeeping(life), clock)
};

/// A cluster without its nodes: hosts, network, timers, disks and faults. It says what can happen
/// and makes it happen; which of those things comes next is the Director's business.
class World {
 public:
  /// The plan must be valid, and outlive the world.
  explicit World(const ClusterPlan& plan);

  // As a model.

  void start(Step& step, Residents& residents);
  void list(Actions& enabled) const;
  /// A fault happens at `planned`, unless a record says otherwise.
  void apply(const Action& action, Instant planned, Step& step, Residents& residents);

  /// What happens to a ready event if no fault strikes it.
  [[nodiscard]] Action action_of(Slot slot) const;
  /// `drop` or `duplicate`, for a ready message.
  [[nodiscard]] Action action_of(Slot slot, Fault fault) const;
  [[nodiscard]] bool is_enabled(Slot slot) const;
  [[nodiscard]] bool allows(Fault fault, Slot message) const;
  /// For any fault but a message's, whose operands are valid.
  [[nodiscard]] bool allows(Fault fault, NodeId first = {}, NodeId second = {}) const;
  /// A valid fault's action, if it is enabled. A message's takes the oldest on the link.
  [[nodiscard]] std::optional<Action> action_of(const ScriptedFault& scripted) const;

  /// In the asynchronous envelope, makes a ready event due later.
  void postpone(Slot slot, Instant due);

  [[nodiscard]] const ClusterPlan& plan() const { return *plan_; }
  [[nodiscard]] const Agenda& agenda() const { return agenda_; }
  [[nodiscard]] const Host& host(NodeId node) const { return state_.hosts[node.index]; }
  [[nodiscard]] std::uint32_t size() const { return plan_->nodes + plan_->clients; }
  [[nodiscard]] Instant now() const { return state_.now; }
  [[nodiscard]] const FaultBudget& budget() const { return state_.budget; }
  [[nodiscard]] bool is_stable() const { return state_.stable; }
  [[nodiscard]] bool is_bounded() const { return is_stable() || plan_->timing == Timing::bounded; }
  [[nodiscard]] Instant end() const { return state_.end; }
  [[nodiscard]] bool reaches(NodeId from, NodeId to) const;
  [[nodiscard]] bool is_troubled(NodeId node) const;
  /// Whether any recovery might be enabled.
  [[nodiscard]] bool has_trouble() const { return troubled_; }
  [[nodiscard]] std::optional<std::string_view> peek(NodeId node, std::string_view path) const;

  // For a node's context. Each but the first two requires that the node is alive.

  [[nodiscard]] bool is_alive(NodeId node, std::uint32_t life) const {
    return is_current(node, life) && (state_.disks.empty() || !state_.disks[node.index].fenced());
  }
  DiskIo disk(NodeId node, std::uint32_t life);
  [[nodiscard]] Step& step() const { return *step_; }
  /// The slot for the message's contents, or none if it is lost at once.
  Slot send(NodeId from, NodeId to, Word name, const std::optional<std::string>& description);
  void set_timer(NodeId node, Word name, Ticks low, Ticks high);
  void cancel_timer(NodeId node, Word name);
  void halt(NodeId node);

  // As a state.

  /// All but the events, whose contents the cluster adds.
  struct State {
    Instant now;
    Instant end;  // Of the faults or, once stable, of the run.
    bool stable = false;
    std::vector<Host> hosts;
    std::vector<std::pair<NodeId, NodeId>> cuts;  // Sorted.
    std::vector<Disk> disks;                      // None until a node uses one.
    FaultBudget budget;
    std::uint32_t serial = 0;
    SIMCHECK_FIELDS(now, bookkeeping(end), stable, per_node(hosts), multiset(cuts), per_node(disks),
                    budget, bookkeeping(serial))
  };

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] std::uint64_t fingerprint() const;
  /// The state, and under `events` those of `agenda().in_order()`.
  [[nodiscard]] Value save() const;
  /// Event number i goes into slot i. Throws InputError.
  void load(const Value& saved);
  void pack(fields::Packer& packer) const;
  void unpack(fields::Unpacker& unpacker);
  /// A node as people see it, with what is amiss with its host.
  [[nodiscard]] Value annotate(NodeId node, Value view) const;

 private:
  class Turn;

  [[nodiscard]] bool is_current(NodeId node, std::uint32_t life) const {
    return step_ != nullptr && host(node).life == life &&
           host(node).status == Host::Status::running;
  }
  void move_time(Instant earliest, Instant planned);
  void take_event(Slot slot);
  void boot(NodeId node);
  void finish_handler(NodeId node);
  Slot add_event(Pending event, Slot leader = no_slot);
  void remove_event(Slot slot);
  void lose_message(Slot slot, const char* why);
  void refresh(Slot slot);
  void refresh_all();
  [[nodiscard]] const char* obstacle(NodeId from, NodeId to) const;
  std::vector<Disk>& disks();

  void list_events(Actions& enabled) const;
  void list_faults(Fault fault, Actions& enabled) const;
  void list_like(const Action& sought, Actions& enabled) const;

  void strike_message(Fault fault, Slot slot);
  void strike(const ScriptedFault& fault);
  void spend(Fault fault);
  void bring_down(NodeId node, Fault how);
  void pause(NodeId node);
  void resume(NodeId node);
  void partition(const std::vector<NodeId>& group);
  void set_drift(NodeId node, std::int64_t percent);
  void stabilise(const std::vector<NodeId>& outcasts);
  void mark(NodeId node, Word kind, std::string text = {});

  const ClusterPlan* plan_;
  State state_;
  Agenda agenda_;
  bool troubled_ = false;

  // Set during a step.
  Step* step_ = nullptr;
  Residents* residents_ = nullptr;
  bool halting_ = false;
};

}  // namespace simcheck::detail::cluster
