#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <simcheck/core/kernel/fields/pack.hpp>
#include <simcheck/core/kernel/model/model.hpp>
#include <simcheck/core/systems/cluster/handlers.hpp>
#include <simcheck/core/systems/cluster/hooks.hpp>
#include <simcheck/core/systems/cluster/nemesis/nemesis.hpp>
#include <simcheck/core/systems/cluster/parameters.hpp>
#include <simcheck/core/systems/cluster/snapshot.hpp>
#include <simcheck/core/systems/cluster/stepper/typed_parts.hpp>

// `Cluster<System>` is the model of nodes that exchange messages, on hosts that fail. The user's
// system gives the types of the nodes and messages, and the properties; system.hpp lists its parts.
//
// The cluster holds all that has the user's types: the nodes, the contents of messages and the
// system. The rest is in a `world::World`, which is compiled once for all systems. A step goes so:
//
//  1. Something picks an enabled action: a record, the model checker, the plan's `Script`, or in a
//     random run that run's `Nemesis`.
//  2. The world takes the event or suffers the fault, and says which nodes must be called.
//  3. Each such handler runs with a `Context`, through which it fills an outbox.
//  4. The cluster posts the outbox to the world, and ends the node's process if it has crashed.
namespace simcheck {
namespace detail::cluster {

template <class System>
class TypedParts;

}  // namespace detail::cluster

template <class System>
class Cluster : public detail::cluster::SystemBugs<System> {
  using Message = typename System::Message;
  using Node = typename System::Node;
  using DurableState = typename detail::cluster::SystemDurableState<System>::Type;
  using NodeCall = detail::world::NodeCall;
  using Slot = detail::world::Slot;

  static constexpr bool listed = detail::cluster::is_listed<System> &&
                                 detail::cluster::is_listed<Node> &&
                                 detail::cluster::is_listed<Message>;
  static constexpr bool copyable =
      listed && std::is_copy_constructible_v<Node> && std::is_copy_constructible_v<System>;
  static constexpr bool has_durable_state = detail::cluster::HasDurableState<System>;

 public:
  using Plan = typename detail::cluster::SystemPlan<System>::Type;
  static_assert(std::derived_from<Plan, ClusterPlan>,
                "simcheck: a system's Plan must derive from simcheck::ClusterPlan");

  /// The plan must be valid, and outlive the cluster.
  template <class... Bugs>
  explicit Cluster(const Plan& plan, Bugs... bug)
      : world_(plan),
        script_(plan),
        system_(detail::cluster::make_system<System>(plan, bug...)),
        durable_(has_durable_state ? world_.hosts().size() : 0),
        nodes_(world_.hosts().size()) {}

  Cluster(const Cluster&)
    requires copyable
  = default;
  Cluster& operator=(const Cluster&)
    requires copyable
  = default;

  ~Cluster() {
    if constexpr (!copyable) {
      for (NodeId id; id.index < nodes_.size(); ++id.index) destroy_node(id);
    }
  }

  // For properties.

  [[nodiscard]] const Plan& plan() const { return static_cast<const Plan&>(world_.plan()); }
  [[nodiscard]] const System& system() const { return system_; }
  [[nodiscard]] detail::cluster::NodeRange nodes() const { return {0, world_.plan().nodes}; }
  [[nodiscard]] detail::cluster::NodeRange clients() const {
    return {world_.plan().nodes, world_.hosts().size()};
  }

  /// The true time.
  [[nodiscard]] Instant now() const {
    clock_was_read_ = true;
    return world_.now();
  }

  /// Null if the node is down, or of another kind.
  template <class Kind = Node>
  [[nodiscard]] const Kind* node(NodeId id) const {
    const NodeSlot& slot = nodes_[read(id).index];
    if constexpr (std::same_as<Kind, Node>) {
      return slot ? &*slot : nullptr;
    } else {
      return slot ? std::get_if<Kind>(&*slot) : nullptr;
    }
  }

  /// What the node last stored, even if it is down; null if it has stored nothing.
  [[nodiscard]] const DurableState* durable(NodeId id) const
    requires has_durable_state
  {
    const std::optional<DurableState>& state = durable_[read(id).index];
    return state ? &*state : nullptr;
  }

  /// A file as a reader on that node would see it.
  [[nodiscard]] std::optional<std::string_view> file(NodeId id, std::string_view path) const {
    return world_.hosts().peek(read(id), path);
  }

  [[nodiscard]] bool is_paused(NodeId id) const { return world_.hosts().is_paused(valid(id)); }
  [[nodiscard]] bool reaches(NodeId from, NodeId to) const {
    return world_.network().reaches(from, to);
  }
  /// Whether `stabilise` has happened, and whether it left this node with its fault.
  [[nodiscard]] bool is_stable() const {
    asked_if_stable_ = true;
    return world_.is_stable();
  }
  [[nodiscard]] bool is_outcast(NodeId id) const { return world_.hosts()[valid(id)].outcast; }

  // As a model.

  static constexpr bool reports_clock_reads = true;

  static std::string validate(const Plan& plan) {
    std::string problem =
        detail::cluster::validate_cluster_plan(plan, detail::fields::field_names<Plan>());
    if constexpr (requires { System::validate(plan); }) {
      if (problem.empty()) problem = System::validate(plan);
    }
    return problem;
  }

  /// Takes the base, since a system's Plan may hide its fields behind parameters of its own.
  static void drop_script(ClusterPlan& plan) {
    plan.faults = detail::cluster::budget_with_script(plan);
    plan.script.clear();
  }

  [[nodiscard]] Timing timing() const {
    return world_.agenda().is_bounded() ? Timing::bounded : Timing::asynchronous;
  }
  [[nodiscard]] std::uint64_t max_steps() const { return world_.plan().max_steps; }

  void start(Step& step);

  void actions(Actions& enabled) const { detail::world::list_actions(world_, enabled); }

  void apply(const Action& action, Step& step);

  [[nodiscard]] std::optional<Action> calm() const {
    return has_settled() ? std::nullopt : script_.calm(world_);
  }

  std::optional<Action> draw(Scheduler& scheduler) {
    if (has_settled()) return std::nullopt;
    return scheduler.strategy<detail::nemesis::Nemesis>().draw(world_, script_, scheduler,
                                                               observer());
  }

  void check([[maybe_unused]] Check& check) const {
    if constexpr (requires { &System::check; } || requires { system_.check(*this, check); }) {
      const ClockScope scope(*this);
      system_.check(*this, check);
    }
    if (world_.plan().settle == 0 && asked_if_stable_ &&
        !std::exchange(noted_never_stable_, true)) {
      static const bool by_default = static_cast<const ClusterPlan&>(Plan{}).settle == 0;
      detail::cluster::note_never_stable(check, by_default);
    }
  }

  void finish(Check& check)
    requires requires(System& system, const Cluster& cluster) { system.finish(cluster, check); }
  {
    const ClockScope scope(*this);
    system_.finish(*this, check);
  }

  [[nodiscard]] bool within_search_bounds() const
    requires(
        requires { &System::within_search_bounds; } ||
        requires(const System& system, const Cluster& cluster) {
          system.within_search_bounds(cluster);
        })
  {
    const ClockScope scope(*this);
    return system_.within_search_bounds(*this);
  }

  [[nodiscard]] std::uint64_t abstract_state() const
    requires requires(const System& system, const Cluster& cluster) {
      system.abstract_state(cluster);
    }
  {
    return system_.abstract_state(*this);
  }

  static std::vector<std::string> simcheck_hooks() {
    return detail::cluster::checked_hooks<System, Plan>();
  }
  [[nodiscard]] bool simcheck_awaits_goals() const {
    return world_.plan().settle > 0 && !world_.is_stable();
  }
  void simcheck_verify() const { world_.verify(); }

  // As a state.

  /// Each node under its name, then the system.
  [[nodiscard]] Value observe() const;

  template <class Sink>
  void identify(Sink& sink) const
    requires listed;

  [[nodiscard]] Value to_value() const
    requires listed;

  void from_value(const Value& saved)
    requires listed;

  void pack(detail::fields::Packer& packer) const
    requires listed;

  void unpack(detail::fields::Unpacker& unpacker)
    requires listed;

 private:
  friend class Context<System>;
  template <class>
  friend class ScriptedCluster;
  template <class>
  friend class detail::cluster::TypedParts;

  /// Only a node that is to be copied needs to be movable.
  using NodeSlot = std::conditional_t<copyable, std::optional<Node>, std::unique_ptr<Node>>;

  /// Tells the step if the user's code reads the true time while it lives. The harness's own calls
  /// of `now` come at other times, and do not count.
  class ClockScope {
   public:
    explicit ClockScope(const Cluster& cluster) : was_read_(cluster.clock_was_read_) {
      was_read_ = false;
    }
    ClockScope(const ClockScope&) = delete;
    ClockScope& operator=(const ClockScope&) = delete;
    ~ClockScope() {
      if (was_read_) detail::cluster::note_clock_read();
    }

   private:
    bool& was_read_;
  };

  /// Lets nodes act for as long as it lives.
  class StepScope {
   public:
    StepScope(Cluster& cluster, Step& step) : cluster_(cluster), clock_(cluster) {
      cluster.outbox_.set_step(&step);
    }
    StepScope(const StepScope&) = delete;
    StepScope& operator=(const StepScope&) = delete;
    ~StepScope() {
      cluster_.post();  // What a handler did before it threw an exception still stands.
      cluster_.outbox_.set_step(nullptr);
    }

   private:
    Cluster& cluster_;
    ClockScope clock_;
  };

  void carry_out(const NodeCall& call, Step& step);

  void run_handler(const NodeCall& call);

  void complete_request(const NodeCall& call, Context<System>& context);

  void finish_handler(const NodeCall& call, Step& step);

  void end_process(NodeId id, bool loses_power, Step& step);

  Node& build_node(NodeId id);

  /// The destructor runs with a context that is fenced.
  void destroy_node(NodeId id);

  void send(NodeId from, NodeId to, Message&& message) {
    const Word name = detail::cluster::message_name(message);
    const std::uint32_t count = world_.hosts().size();
    if (to.index >= count) detail::cluster::refuse_receiver(from, to, name, count);
    bool in_flight = false;
    if (outbox_.step()->trace() != nullptr) [[unlikely]] {
      const std::string description = detail::cluster::describe_message(message);
      in_flight = outbox_.send(world_, from, to, name, &description);
    } else {
      in_flight = outbox_.send(world_, from, to, name, nullptr);
    }
    if (in_flight) sent_.emplace_back(std::in_place, std::move(message));
  }

  void send(NodeId from, NodeId to, const Message& message) { send(from, to, Message(message)); }

  void post();

  void copy_message(Slot original, Slot copy, Step& step);

  std::optional<Message>& message_in(Slot slot) {
    if (slot >= messages_.size()) [[unlikely]] {
      messages_.resize((std::size_t{slot} * 2) + 16);
    }
    return messages_[slot];
  }

  std::optional<DurableState>& durable_of(NodeId id) {
    static_assert(has_durable_state,
                  "simcheck: `store` and `load` need `using DurableState = ...;` in the system, "
                  "which names a type with SIMCHECK_FIELDS");
    return durable_[id.index];
  }

  /// Throws std::out_of_range if there is no such node.
  [[nodiscard]] NodeId valid(NodeId id) const {
    if (id.index >= world_.hosts().size()) detail::cluster::refuse_node(id, world_.hosts().size());
    return id;
  }

  /// The same, for a node whose own state the user's code is about to see.
  [[nodiscard]] NodeId read(NodeId id) const {
    if (reads_ != nullptr) [[unlikely]] {
      reads_->push_back(valid(id));
    }
    return valid(id);
  }

  [[nodiscard]] bool has_settled() const {
    if constexpr (requires { &System::settled; } || requires { system_.settled(*this); }) {
      if (!world_.is_stable()) return false;
      const ClockScope scope(*this);
      return system_.settled(*this);
    } else {
      return false;
    }
  }

  [[nodiscard]] detail::nemesis::NodeObserver observer() const {
    if constexpr (detail::cluster::is_listed<Node>) {
      return {&outbox_,
              [](const void* owner, NodeId id) {
                const NodeSlot& slot = static_cast<const Cluster*>(owner)->nodes_[id.index];
                return slot ? detail::fields::fingerprint(*slot) : 0;
              },
              this};
    } else {
      return {&outbox_};
    }
  }

  [[nodiscard]] std::uint64_t world_fingerprint() const;

  detail::world::World world_;
  detail::cluster::Script script_;
  System system_;
  std::vector<std::optional<Message>> messages_;      // By slot.
  std::vector<std::optional<DurableState>> durable_;  // By node.

  // These are empty between steps.
  detail::world::Outbox outbox_;
  std::vector<std::optional<Message>> sent_;  // The contents of the messages in the outbox.
  std::vector<NodeCall> calls_;

  // What the user's code has looked at.
  mutable bool clock_was_read_ = false;
  mutable bool asked_if_stable_ = false;
  mutable bool noted_never_stable_ = false;
  mutable std::vector<NodeId>* reads_ = nullptr;  // Where the model checker wants such nodes noted.

  std::vector<NodeSlot> nodes_;  // Last, since a node's destructor may use all the rest.
};

}  // namespace simcheck

#include <simcheck/core/systems/cluster/cluster_state.hpp>
#include <simcheck/core/systems/cluster/cluster_steps.hpp>
