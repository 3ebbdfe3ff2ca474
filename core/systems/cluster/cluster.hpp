#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <simcheck/core/kernel/fields/pack.hpp>
#include <simcheck/core/kernel/model/model.hpp>
#include <simcheck/core/systems/cluster/context.hpp>
#include <simcheck/core/systems/cluster/director.hpp>
#include <simcheck/core/systems/cluster/snapshot.hpp>
#include <simcheck/core/systems/cluster/system.hpp>

// `Cluster<System>` is a model. A system is a class with these two types:
//
//     Message     any copyable type; a std::variant of structs for several kinds
//     Node        a class with handlers; a std::variant of such classes for several kinds
//
// and any of these:
//
//     struct Plan : ClusterPlan;           passed to the constructor, if that takes it
//     enum class Bug { none, ... };        passed to the constructor after the plan
//     static std::string validate(const Plan&);
//     Node make_node(NodeId);              at every start, and when a snapshot is loaded
//     void declare(Check&) const;          names the properties that the start does not state
//     void watch(const Cluster<System>&, NodeId, Step&);   after each handler that a node survives
//     void check(const Cluster<System>&, Check&) const;    after each step
//     void finish(const Cluster<System>&, Check&);
//     bool settled(const Cluster<System>&) const;          ends a stable run early
//     std::uint64_t abstract_state(const Cluster<System>&) const;
//     SIMCHECK_FIELDS(...), observe()
//
// A node has any of these:
//
//     void on_start(Context<System>&);
//     void on_message(Context<System>&, NodeId from, const Message&);   or one for each kind
//     void on_timer(Context<System>&, Word name);
//     void on_stop(Context<System>&);
//     SIMCHECK_FIELDS(...), observe()
//
// If the system, its nodes and its messages all have field lists, so has the cluster.
namespace simcheck {

template <class System>
class Cluster : public detail::cluster::SystemBugs<System> {
  using Message = typename System::Message;
  using Node = typename System::Node;
  using Slot = detail::cluster::Slot;

  static constexpr bool listed = detail::cluster::is_listed<System> &&
                                 detail::cluster::is_listed<Node> &&
                                 detail::cluster::is_listed<Message>;
  static constexpr bool copyable =
      listed && std::is_copy_constructible_v<Node> && std::is_copy_constructible_v<System>;

 public:
  using Plan = typename detail::cluster::SystemPlan<System>::Type;
  static_assert(std::derived_from<Plan, ClusterPlan>,
                "simcheck: a system's Plan must derive from simcheck::ClusterPlan");

  /// The plan must be valid, and outlive the cluster.
  template <class... Bugs>
  explicit Cluster(const Plan& plan, Bugs... bug)
      : world_(plan), director_(plan), system_(make_system(plan, bug...)), nodes_(world_.size()) {}

  Cluster(const Cluster&)
    requires copyable
  = default;
  Cluster& operator=(const Cluster&)
    requires copyable
  = default;

  ~Cluster() {
    if constexpr (!copyable) {
      for (NodeId id; id.index < nodes_.size(); ++id.index) Handlers(*this).destroy(id);
    }
  }

  // For properties.

  [[nodiscard]] const Plan& plan() const { return static_cast<const Plan&>(world_.plan()); }
  [[nodiscard]] const System& system() const { return system_; }
  [[nodiscard]] Instant now() const { return world_.now(); }
  [[nodiscard]] detail::cluster::NodeRange nodes() const { return {0, plan().nodes}; }
  [[nodiscard]] detail::cluster::NodeRange clients() const { return {plan().nodes, world_.size()}; }

  /// Null if the node is down, or of another kind.
  template <class Kind = Node>
  [[nodiscard]] const Kind* node(NodeId id) const {
    const Seat& seat = nodes_.at(id.index);
    if constexpr (std::same_as<Kind, Node>) {
      return seat ? &*seat : nullptr;
    } else {
      return seat ? std::get_if<Kind>(&*seat) : nullptr;
    }
  }

  [[nodiscard]] bool is_paused(NodeId id) const {
    return world_.state().hosts.at(id.index).status == detail::cluster::Host::Status::paused;
  }
  [[nodiscard]] bool reaches(NodeId from, NodeId to) const { return world_.reaches(from, to); }
  /// Whether `stabilise` has happened, and whether it left this node in its trouble.
  [[nodiscard]] bool is_stable() const { return world_.is_stable(); }
  [[nodiscard]] bool is_outcast(NodeId id) const {
    return world_.state().hosts.at(id.index).outcast;
  }
  /// A file as a reader on that node would see it.
  [[nodiscard]] std::optional<std::string_view> file(NodeId id, std::string_view path) const {
    return world_.peek(id, path);
  }

  // As a model.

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
    return world_.is_bounded() ? Timing::bounded : Timing::asynchronous;
  }
  [[nodiscard]] std::uint64_t max_steps() const { return plan().max_steps; }

  void start(Step& step) {
    if constexpr (requires { &System::declare; }) system_.declare(step);
    Handlers handlers(*this);
    world_.start(step, handlers);
  }

  void actions(Actions& enabled) const { world_.list(enabled); }

  void apply(const Action& action, Step& step) {
    Handlers handlers(*this);
    world_.apply(action, director_.prepare(action, world_), step, handlers);
  }

  [[nodiscard]] std::optional<Action> calm() const {
    return has_settled() ? std::nullopt : director_.calm(world_);
  }

  std::optional<Action> draw(Scheduler& scheduler) {
    if (has_settled()) return std::nullopt;
    return director_.draw(world_, scheduler);
  }

  void check([[maybe_unused]] Check& check) const {
    if constexpr (requires { &System::check; } || requires { system_.check(*this, check); }) {
      system_.check(*this, check);
    }
  }

  void finish(Check& check)
    requires requires(System& system, const Cluster& cluster) { system.finish(cluster, check); }
  {
    system_.finish(*this, check);
  }

  [[nodiscard]] std::uint64_t abstract_state() const
    requires requires(const System& system, const Cluster& cluster) {
      system.abstract_state(cluster);
    }
  {
    return system_.abstract_state(*this);
  }

  /// Each node under its name, then the system.
  [[nodiscard]] Value observe() const {
    Value view = Value::object();
    for (NodeId id; id.index < nodes_.size(); ++id.index) {
      view.add(show(id),
               world_.annotate(id, node(id) ? detail::cluster::view_of(*node(id)) : Value()));
    }
    if (Value shown = detail::cluster::view_of(system_); shown.kind != Value::Kind::nil) {
      view.add("system", std::move(shown));
    }
    // Nothing else stands for the state when two runs of one record are compared.
    if constexpr (!listed) view.add("world", simcheck::to_value(world_fingerprint()));
    return view;
  }

  template <class Sink>
  void identify(Sink& sink) const
    requires listed
  {
    detail::fields::identify(sink, world_.state());
    detail::fields::identify(sink, per_node(nodes_));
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
    saved.add("system", simcheck::to_value(system_));
    saved.add("world", world_.save());
    saved.add("messages", std::move(messages));
    saved.add("script_left", simcheck::to_value(director_.script_left()));
    return saved;
  }

  void from_value(const Value& saved)
    requires listed
  {
    const detail::cluster::SavedCluster parts =
        detail::cluster::load_cluster(saved, world_, director_);
    simcheck::from_value(*parts.system, system_);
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
    packer.number(director_.script_left());
    detail::fields::pack(packer, system_);
    for (const Seat& seat : nodes_) {
      if (seat) detail::fields::pack(packer, *seat);
    }
    for (Slot slot = 0; slot < world_.agenda().slots(); ++slot) {
      if (world_.agenda()[slot].is_message()) detail::fields::pack(packer, *messages_[slot]);
    }
  }

  void unpack(detail::fields::Unpacker& unpacker)
    requires listed
  {
    world_.unpack(unpacker);
    director_.set_script_left(unpacker.number());
    detail::fields::unpack(unpacker, system_);
    for (NodeId id; id.index < nodes_.size(); ++id.index) {
      Seat& seat = nodes_[id.index];
      if (world_.host(id).status == detail::cluster::Host::Status::down) {
        seat.reset();
      } else {
        detail::fields::unpack(unpacker, seat ? *seat : build_node(id));
      }
    }
    if (messages_.size() < world_.agenda().slots()) messages_.resize(world_.agenda().slots());
    for (Slot slot = 0; slot < world_.agenda().slots(); ++slot) {
      if (!world_.agenda()[slot].is_message()) continue;
      detail::fields::unpack(unpacker,
                             messages_[slot] ? *messages_[slot] : messages_[slot].emplace());
    }
  }

 private:
  friend class Context<System>;
  template <class>
  friend class ScriptedCluster;

  /// Only a node that is to be copied needs to be movable.
  using Seat = std::conditional_t<copyable, std::optional<Node>, std::unique_ptr<Node>>;

  class Handlers final : public detail::cluster::Residents {
   public:
    explicit Handlers(Cluster& cluster) : cluster_(cluster) {}

    void start(NodeId id) override {
      in_context(id, [&](Context<System>& context) {
        detail::cluster::visit_held(cluster_.build_node(id), [&]<class Kind>(Kind& node) {
          if constexpr (requires { &Kind::on_start; } || requires { node.on_start(context); }) {
            node.on_start(context);
          }
        });
      });
    }

    void deliver(NodeId id, NodeId from, Slot slot) override {
      Message whole = std::move(*cluster_.messages_[slot]);
      with_node(id, [&](auto& node, Context<System>& context) {
        if constexpr (requires { node.on_message(context, from, whole); }) {
          node.on_message(context, from, whole);
        } else {
          detail::cluster::visit_held(whole, [&](auto& message) {
            if constexpr (requires { node.on_message(context, from, message); }) {
              node.on_message(context, from, message);
            } else {
              detail::cluster::refuse_event(id, "on_message", detail::cluster::message_name(whole));
            }
          });
        }
      });
    }

    void fire(NodeId id, Word timer) override {
      with_node(id, [&](auto& node, Context<System>& context) {
        if constexpr (requires { node.on_timer(context, timer); }) {
          node.on_timer(context, timer);
        } else {
          detail::cluster::refuse_event(id, "on_timer", timer);
        }
      });
    }

    void stop(NodeId id) override {
      with_node(id, []<class Kind>(Kind& node, Context<System>& context) {
        if constexpr (requires { &Kind::on_stop; } || requires { node.on_stop(context); }) {
          node.on_stop(context);
        }
      });
    }

    void destroy(NodeId id) override {
      in_context(id, [&](Context<System>& /*fenced*/) { cluster_.nodes_[id.index].reset(); });
    }

    void handled([[maybe_unused]] NodeId id, [[maybe_unused]] Step& step) override {
      if constexpr (
          requires { &System::watch; } ||
          requires { cluster_.system_.watch(cluster_, id, step); }) {
        cluster_.system_.watch(cluster_, id, step);
      }
    }

    void copy_message(Slot original, Slot copy) override {
      cluster_.keep(copy, Message(*cluster_.messages_[original]));
    }

    std::string describe_message(Slot slot) override {
      return detail::cluster::describe_message(*cluster_.messages_[slot]);
    }

   private:
    template <class Call>
    void in_context(NodeId id, const Call& call) {
      Context<System> context(cluster_, cluster_.world_, id);
      const typename Context<System>::Scope scope(context);
      call(context);
    }

    template <class Call>
    void with_node(NodeId id, const Call& call) {
      in_context(id, [&](Context<System>& context) {
        detail::cluster::visit_held(*cluster_.nodes_[id.index],
                                    [&](auto& node) { call(node, context); });
      });
    }

    Cluster& cluster_;
  };

  template <class... Bugs>
  static System make_system([[maybe_unused]] const Plan& plan, Bugs... bug) {
    if constexpr (sizeof...(Bugs) == 0 && detail::model::HasBugs<System>) {
      return make_system(plan, typename System::Bug{});
    } else if constexpr (!std::is_aggregate_v<System> &&  // It would take the plan as a field.
                         std::is_constructible_v<System, const Plan&, Bugs...>) {
      return System(plan, bug...);
    } else {
      return System{bug...};
    }
  }

  /// Without `make_node`, a variant's first kind is that of the nodes and its last the clients'.
  Node make_node([[maybe_unused]] NodeId id) {
    if constexpr (requires { &System::make_node; }) {
      return system_.make_node(id);
    } else if constexpr (detail::fields::is_a<Node, std::variant>) {
      if (id.index < plan().nodes) return Node(std::in_place_index<0>);
      return Node(std::in_place_index<std::variant_size_v<Node> - 1>);
    } else {
      return Node{};
    }
  }

  Node& build_node(NodeId id) {
    Seat& seat = nodes_[id.index];
    if constexpr (copyable) {
      seat.emplace(make_node(id));
    } else {
      seat.reset(new Node(make_node(id)));  // NOLINT(modernize-make-unique): that would move it.
    }
    return *seat;
  }

  void send(NodeId from, NodeId to, Message message) {
    std::optional<std::string> description;
    if (world_.step().trace() != nullptr) [[unlikely]] {
      description = detail::cluster::describe_message(message);
    }
    const Slot slot = world_.send(from, to, detail::cluster::message_name(message), description);
    if (slot != detail::cluster::no_slot) keep(slot, std::move(message));
  }

  void keep(Slot slot, Message&& message) {
    if (slot >= messages_.size()) messages_.resize(slot + 1);
    messages_[slot].emplace(std::move(message));
  }

  [[nodiscard]] bool has_settled() const {
    if constexpr (requires { &System::settled; } || requires { system_.settled(*this); }) {
      return is_stable() && system_.settled(*this);
    } else {
      return false;
    }
  }

  [[nodiscard]] std::uint64_t world_fingerprint() const {
    return detail::base::combine(
        world_.fingerprint(),
        detail::fields::fingerprint(multiset(detail::cluster::event_views(world_, messages_))));
  }

  detail::cluster::World world_;
  detail::cluster::Director director_;
  System system_;
  std::vector<std::optional<Message>> messages_;  // By slot.
  std::vector<Seat> nodes_;
};

}  // namespace simcheck
