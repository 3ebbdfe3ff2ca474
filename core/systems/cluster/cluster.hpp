#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <simcheck/core/kernel/fields/pack.hpp>
#include <simcheck/core/kernel/model/model.hpp>
#include <simcheck/core/systems/cluster/handlers.hpp>
#include <simcheck/core/systems/cluster/hooks.hpp>
#include <simcheck/core/systems/cluster/nemesis.hpp>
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

  void start(Step& step) {
    const StepScope scope(*this, step);
    if constexpr (requires { &System::declare; } || requires { system_.declare(step); }) {
      system_.declare(step);
    }
    detail::world::declare_faults(world_.plan(), step);
    // All are up before any starts, or the first messages would find their receivers down.
    world_.hosts().switch_all_on();
    for (NodeId id; id.index < nodes_.size(); ++id.index)
      carry_out({NodeCall::Kind::start, id}, step);
  }

  void actions(Actions& enabled) const { detail::world::list_actions(world_, enabled); }

  void apply(const Action& action, Step& step) {
    const StepScope scope(*this, step);
    const Instant planned = script_.advance(action, world_);
    if (detail::world::is_event(action)) [[likely]] {
      carry_out(world_.take_event(detail::world::slot_of(action), step), step);
      return;
    }
    calls_.clear();
    detail::world::take_fault(world_, action, planned, step, calls_);
    for (const NodeCall& call : calls_) carry_out(call, step);
  }

  [[nodiscard]] std::optional<Action> calm() const {
    return has_settled() ? std::nullopt : script_.calm(world_);
  }

  std::optional<Action> draw(Scheduler& scheduler) {
    if (has_settled()) return std::nullopt;
    return scheduler.strategy<detail::cluster::Nemesis>().draw(world_, script_, scheduler,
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
  [[nodiscard]] Value observe() const {
    Value view = Value::object();
    for (NodeId id; id.index < nodes_.size(); ++id.index) {
      Value shown = node(id) ? detail::cluster::view_of(*node(id)) : Value();
      view.add(show(id), detail::cluster::with_faults(std::move(shown), id, world_));
    }
    if (Value shown = detail::cluster::view_of(system_); shown.kind != Value::Kind::nil) {
      view.add("system", std::move(shown));
    }
    if constexpr (has_durable_state) {
      view.add("durable", detail::cluster::view_by_node(simcheck::to_value(durable_)));
    }
    // Nothing else stands for the state when two runs of one record are compared.
    if constexpr (!listed) view.add("world", simcheck::to_value(world_fingerprint()));
    return view;
  }

  template <class Sink>
  void identify(Sink& sink) const
    requires listed
  {
    world_.identify(sink);
    detail::fields::identify(sink, per_node(nodes_));
    if constexpr (has_durable_state) detail::fields::identify(sink, per_node(durable_));
    detail::fields::identify(sink, system_);
    detail::fields::identify(sink, multiset(detail::cluster::event_views(world_, messages_)));
  }

  [[nodiscard]] Value to_value() const
    requires listed
  {
    Value messages = Value::list();
    for (const Slot slot : world_.agenda().in_order()) {
      if (!world_.agenda()[slot].is_message()) continue;
      messages.items.push_back(simcheck::to_value(*messages_[slot]));
    }
    Value saved = Value::object();
    saved.add("nodes", simcheck::to_value(nodes_));
    if constexpr (has_durable_state) saved.add("durable", simcheck::to_value(durable_));
    saved.add("system", simcheck::to_value(system_));
    saved.add("world", world_.save());
    saved.add("messages", std::move(messages));
    saved.add("script_left", simcheck::to_value(script_.left()));
    return saved;
  }

  void from_value(const Value& saved)
    requires listed
  {
    const detail::cluster::SavedCluster parts =
        detail::cluster::load_cluster(saved, world_, script_, has_durable_state);
    simcheck::from_value(*parts.system, system_);
    if constexpr (has_durable_state) simcheck::from_value(parts.durable, durable_);
    for (NodeId id; id.index < nodes_.size(); ++id.index) {
      nodes_[id.index].reset();
      if (parts.nodes[id.index] == nullptr) continue;
      simcheck::from_value(*parts.nodes[id.index], build_node(id));
    }
    messages_.assign(parts.messages.size(), std::nullopt);
    for (Slot slot = 0; slot < messages_.size(); ++slot) {
      if (parts.messages[slot] == nullptr) continue;
      simcheck::from_value(*parts.messages[slot], messages_[slot].emplace());
    }
  }

  void pack(detail::fields::Packer& packer) const
    requires listed
  {
    world_.pack(packer);
    packer.number(script_.left());
    detail::fields::pack(packer, system_);
    if constexpr (has_durable_state) detail::fields::pack(packer, durable_);
    for (const NodeSlot& slot : nodes_) {
      if (slot) detail::fields::pack(packer, *slot);
    }
    for (Slot slot = 0; slot < world_.agenda().slots(); ++slot) {
      if (world_.agenda()[slot].is_message()) detail::fields::pack(packer, *messages_[slot]);
    }
  }

  void unpack(detail::fields::Unpacker& unpacker)
    requires listed
  {
    world_.unpack(unpacker);
    script_.set_left(unpacker.number());
    detail::fields::unpack(unpacker, system_);
    if constexpr (has_durable_state) detail::fields::unpack(unpacker, durable_);
    for (NodeId id; id.index < nodes_.size(); ++id.index) {
      NodeSlot& slot = nodes_[id.index];
      if (world_.hosts().is_down(id)) {
        slot.reset();
      } else {
        detail::fields::unpack(unpacker, slot ? *slot : build_node(id));
      }
    }
    for (Slot slot = 0; slot < world_.agenda().slots(); ++slot) {
      if (!world_.agenda()[slot].is_message()) continue;
      std::optional<Message>& message = message_in(slot);
      detail::fields::unpack(unpacker, message ? *message : message.emplace());
    }
  }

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

  void carry_out(const NodeCall& call, Step& step) {
    using Kind = NodeCall::Kind;
    if (call.kind == Kind::none) return;
    if (call.kind == Kind::copy) {
      copy_message(call.slot, call.copy, step);
    } else if (call.kind == Kind::crash || call.kind == Kind::kill) {
      end_process(call.node, call.kind == Kind::crash, step);
    } else {
      run_handler(call);
      finish_handler(call, step);
    }
  }

  void run_handler(const NodeCall& call) {
    using Kind = NodeCall::Kind;
    if (call.kind == Kind::start) world_.hosts().begin_life(call.node);
    Context<System> context(*this, call.node);
    const typename Context<System>::Scope scope(context);
    NodeSlot& slot = nodes_[call.node.index];
    if (call.kind == Kind::deliver) {
      // Its slot is free, but is not used again before the outbox is posted.
      detail::cluster::call_on_message(*slot, context, call.from, *messages_[call.slot]);
      messages_[call.slot].reset();
    } else if (call.kind == Kind::fire) {
      detail::cluster::call_on_timer(*slot, context, call.name);
    } else if (call.kind == Kind::complete) {
      complete_request(call, context);
    } else if (call.kind == Kind::start) {
      detail::cluster::call_on_start(build_node(call.node), context);
    } else {
      detail::cluster::call_on_stop(*slot, context);
    }
  }

  void complete_request([[maybe_unused]] const NodeCall& call,
                        [[maybe_unused]] Context<System>& context) {
    if constexpr (detail::cluster::takes_completions<Node, Context<System>>) {
      DiskCompletion completion =
          detail::world::finish_request(world_.disk_queue()[call.slot], context.disk());
      if (!context.alive()) return;
      detail::cluster::call_on_disk(*nodes_[call.node.index], context, call.name,
                                    std::move(completion));
    }
  }

  void finish_handler(const NodeCall& call, Step& step) {
    const NodeId id = call.node;
    const bool stops = call.kind == NodeCall::Kind::stop;
    if constexpr (requires { &System::watch; } || requires { system_.watch(*this, id, step); }) {
      if (!stops && !world_.hosts().is_fenced(id)) system_.watch(*this, id, step);
    }
    post();
    if (world_.hosts().is_fenced(id)) [[unlikely]] {
      end_process(id, detail::world::loses_power_in_handler(world_, id, step), step);
    } else if (stops) {
      end_process(id, /*loses_power=*/false, step);
    }
  }

  void end_process(NodeId id, bool loses_power, Step& step) {
    world_.bring_down(id, loses_power, step);
    destroy_node(id);
    world_.release_disk(id, loses_power, step);
    if constexpr (
        requires { &System::watch_crash; } || requires { system_.watch_crash(*this, id, step); }) {
      system_.watch_crash(*this, id, step);
    }
    post();
  }

  Node& build_node(NodeId id) {
    NodeSlot& slot = nodes_[id.index];
    const bool is_client = world_.hosts().is_client(id);
    if constexpr (copyable) {
      slot.emplace(detail::cluster::make_node(system_, id, is_client));
    } else {
      // NOLINTNEXTLINE(modernize-make-unique): that would move the node.
      slot.reset(new Node(detail::cluster::make_node(system_, id, is_client)));
    }
    return *slot;
  }

  /// The destructor runs with a context that is fenced.
  void destroy_node(NodeId id) {
    Context<System> context(*this, id);
    const typename Context<System>::Scope scope(context);
    nodes_[id.index].reset();
  }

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

  void post() {
    if (outbox_.empty()) return;
    auto message = sent_.begin();
    for (const Slot slot : outbox_.post(world_)) message_in(slot).emplace(std::move(**message++));
    sent_.clear();
  }

  void copy_message(Slot original, Slot copy, Step& step) {
    std::optional<Message>& message = message_in(copy);
    message.emplace(*messages_[original]);
    if (Trace* trace = step.trace()) {
      const detail::world::Event& event = world_.agenda()[copy];
      trace->send(event.serial, event.from, event.to, detail::cluster::describe_message(*message));
    }
  }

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

  [[nodiscard]] detail::cluster::NodeObserver observer() const {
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

  [[nodiscard]] std::uint64_t world_fingerprint() const {
    const auto& events = detail::cluster::event_views(world_, messages_);
    return detail::base::combine(detail::fields::fingerprint(world_),
                                 detail::fields::fingerprint(multiset(events)));
  }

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
