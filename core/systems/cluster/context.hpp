#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>

#include <simcheck/core/systems/cluster/node_range.hpp>
#include <simcheck/core/systems/cluster/world/outbox.hpp>

namespace simcheck {
namespace detail::cluster {

/// Takes the choices, properties and log lines of a dead node, to no effect.
Step& inert_step();

/// Whether a node, or any kind of node in a variant, has a handler for its disk's completions.
template <class Node, class NodesContext>
inline constexpr bool takes_completions =
    requires(Node& node, NodesContext& context, DiskCompletion& completion) {
      node.on_disk(context, Word(), completion);
    };
template <class... Kinds, class NodesContext>
inline constexpr bool takes_completions<std::variant<Kinds...>, NodesContext> =
    (takes_completions<Kinds, NodesContext> || ...);

}  // namespace detail::cluster

template <class System>
class Cluster;

/// The part of a node's Context that is the same in every system.
///
/// A context belongs to one life of one node. Once that is over it is *fenced*: it can still be
/// used, but nothing that is sent, set, written or asserted through it has any effect. A node that
/// has no field list may keep a copy, for its callbacks and its destructor.
class NodeContext {
  using NodeRange = detail::cluster::NodeRange;

 public:
  /// The context of the node whose code is running, for hooks that are handed no pointer. Null if
  /// there is none.
  static NodeContext* current() { return active; }

  [[nodiscard]] NodeId self() const { return self_; }
  /// Counts this node's starts. It is no part of a state's identity.
  [[nodiscard]] std::uint32_t life() const { return life_; }
  /// All but the clients; the same without this node; the clients.
  [[nodiscard]] NodeRange nodes() const { return {0, world_->plan().nodes}; }
  [[nodiscard]] NodeRange peers() const { return {0, world_->plan().nodes, self_.index}; }
  [[nodiscard]] NodeRange clients() const { return {world_->plan().nodes, world_->hosts().size()}; }
  [[nodiscard]] std::uint32_t majority() const { return (world_->plan().nodes / 2) + 1; }

  /// False once the context is fenced, which a disk operation may bring about.
  [[nodiscard]] bool alive() const { return is_running() && !world_->hosts().is_fenced(self_); }

  /// Ends the node's own process, as `abort` would, but lets the handler return. It spends no
  /// budget.
  void halt() const;

  /// Sets the timer of this name, in place of any that is set. A range lets it fire at any time
  /// within it, as a randomised timeout does.
  void set_timer(Word name, Ticks delay) const { set_timer(name, delay, delay); }
  void set_timer(Word name, Ticks low, Ticks high) const {
    if (alive()) outbox_->set_timer(*world_, self_, name, low, high);
  }
  void cancel_timer(Word name) const {
    if (alive()) outbox_->cancel_timer(self_, name);
  }
  [[nodiscard]] bool has_timer(Word name) const {
    return alive() && outbox_->has_timer(*world_, self_, name);
  }

  /// By this node's own clock, which faults may skew, jump and drift.
  [[nodiscard]] Instant now() const {
    step().note_clock_read();
    return world_->hosts()[self_].clock.read(world_->now());
  }

  /// Valid until the handler returns.
  [[nodiscard]] DiskIo disk() const;

  /// Choices, properties, counters and outputs.
  [[nodiscard]] Step& step() const {
    return alive() ? *outbox_->step() : detail::cluster::inert_step();
  }

  /// Formatted only if someone is looking.
  template <class... Arguments>
  void log(fmt::format_string<Arguments...> message, Arguments&&... arguments) const {
    if (Trace* trace = step().trace()) [[unlikely]] {
      trace->add({detail::model::TraceEvent::Kind::log,
                  fmt::format(message, std::forward<Arguments>(arguments)...), self_});
    }
  }

 protected:
  NodeContext(detail::world::World& world, detail::world::Outbox& outbox, NodeId self)
      : world_(&world), outbox_(&outbox), self_(self), life_(world.hosts()[self].life) {}

  /// Makes a context the current one for as long as it lives.
  class Scope {
   public:
    explicit Scope(NodeContext& context) : outer_(std::exchange(active, &context)) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { active = outer_; }

   private:
    NodeContext* outer_;
  };

  /// Lets the disk's faults strike a store of the node's durable state. It may go ahead if `ok`.
  [[nodiscard]] DiskStatus admit_store() const;
  void submit_request(Word name, DiskRequest request, Ticks low, Ticks high) const;

 private:
  [[nodiscard]] bool is_running() const {
    return outbox_->step() != nullptr && world_->hosts().is_running(self_, life_);
  }

  static inline constinit thread_local NodeContext* active = nullptr;

  detail::world::World* world_;
  detail::world::Outbox* outbox_;
  NodeId self_;
  std::uint32_t life_;
};

/// A node's way to the world. `System` may be incomplete where handlers are declared.
template <class System>
class Context : public NodeContext {
 public:
  /// A message to the node itself is never dropped or duplicated, and dies with the node.
  template <class Message>
  void send(NodeId to, Message&& message) const {
    if (alive()) cluster_->send(self(), to, std::forward<Message>(message));
  }

  /// To each of `peers()`.
  template <class Message>
  void broadcast(const Message& message) const {
    for (const NodeId peer : peers()) send(peer, message);
  }

  /// Starts an operation on this node's disk. It completes in a later step, from `low` to `high`
  /// ticks on, which calls the node's `on_disk` with this name. Names need not differ.
  void submit(Word name, DiskRequest request, Ticks low = 1, Ticks high = 10) const {
    static_assert(detail::cluster::takes_completions<typename System::Node, Context>,
                  "simcheck: a node that submits disk requests needs a public `void "
                  "on_disk(simcheck::Context<System>&, simcheck::Word, const "
                  "simcheck::DiskCompletion&)`");
    submit_request(name, std::move(request), low, high);
  }

  /// Replaces this node's `System::DurableState`, atomically and durably. It fails, or is cut short
  /// by a crash, as the disk's own `store` does, and then the old state stays.
  template <class State>
  DiskStatus store(State&& state) const {
    const DiskStatus status = admit_store();
    if (status == DiskStatus::ok) cluster_->durable_of(self()).emplace(std::forward<State>(state));
    return status;
  }

  /// What this node last stored, in this life or an earlier one, as a `std::optional`.
  [[nodiscard]] auto load() const { return cluster_->durable_of(self()); }

  /// What lives outside the nodes, such as a history. It is not fenced: ask `alive()` first.
  [[nodiscard]] System& system() const { return cluster_->system_; }

 private:
  friend class Cluster<System>;

  Context(Cluster<System>& cluster, NodeId self)
      : NodeContext(cluster.world_, cluster.outbox_, self), cluster_(&cluster) {}

  using NodeContext::Scope;

  Cluster<System>* cluster_;
};

}  // namespace simcheck
