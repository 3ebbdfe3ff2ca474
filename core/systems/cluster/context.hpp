#pragma once

#include <cstdint>
#include <iterator>
#include <string>
#include <utility>

#include <simcheck/core/systems/cluster/world.hpp>

namespace simcheck {
namespace detail::cluster {

/// Takes the choices, properties and log lines of a dead node, to no effect.
Step& inert_step();

/// Throws, to say that a node has no handler for what has come to it.
[[noreturn]] void refuse_event(NodeId node, const char* handler, Word event);

/// Consecutive nodes, perhaps but for one.
class NodeRange {
 public:
  class Iterator {
   public:
    using value_type = NodeId;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    Iterator(std::uint32_t index, std::uint32_t skipped)
        : index_(index == skipped ? index + 1 : index), skipped_(skipped) {}

    NodeId operator*() const { return {index_}; }
    Iterator& operator++() { return *this = {index_ + 1, skipped_}; }
    Iterator operator++(int) { return std::exchange(*this, {index_ + 1, skipped_}); }
    bool operator==(const Iterator&) const = default;

   private:
    std::uint32_t index_ = 0;
    std::uint32_t skipped_ = 0;
  };

  NodeRange(std::uint32_t first, std::uint32_t end, std::uint32_t skipped = no_slot)
      : first_(first), end_(end), skipped_(skipped) {}

  [[nodiscard]] Iterator begin() const { return {first_, skipped_}; }
  [[nodiscard]] Iterator end() const { return {end_, skipped_}; }
  [[nodiscard]] std::uint32_t size() const {
    return end_ - first_ - (first_ <= skipped_ && skipped_ < end_ ? 1 : 0);
  }

 private:
  std::uint32_t first_;
  std::uint32_t end_;
  std::uint32_t skipped_;
};

}  // namespace detail::cluster

template <class System>
class Cluster;

/// The part of a node's Context that is the same in every system.
///
/// A context belongs to one life of one node. Once that is over it is *fenced*: it can still be
/// used, but nothing that is sent, set, written or asserted through it has any effect. A node that
/// has no field list may keep a copy, for its callbacks and its destructor.
class NodeContext {
 public:
  /// The context of the node whose code is running, for hooks that are handed no pointer. Null if
  /// there is none.
  static NodeContext* current() { return active; }

  [[nodiscard]] NodeId self() const { return self_; }
  /// All but the clients; the same without this node; the clients.
  [[nodiscard]] detail::cluster::NodeRange nodes() const { return {0, world_->plan().nodes}; }
  [[nodiscard]] detail::cluster::NodeRange peers() const {
    return {0, world_->plan().nodes, self_.index};
  }
  [[nodiscard]] detail::cluster::NodeRange clients() const {
    return {world_->plan().nodes, world_->size()};
  }
  [[nodiscard]] std::uint32_t majority() const { return (world_->plan().nodes / 2) + 1; }

  /// False once the context is fenced, which a disk operation may bring about.
  [[nodiscard]] bool alive() const { return world_->is_alive(self_, life_); }

  /// Ends the node's own process, as `abort` would, but lets the handler return. It spends no
  /// budget.
  void halt() const {
    if (alive()) world_->halt(self_);
  }

  /// Sets the timer of this name, in place of any that is set. A range lets it fire at any time
  /// within it, as a randomised timeout does.
  void set_timer(Word name, Ticks delay) const { set_timer(name, delay, delay); }
  void set_timer(Word name, Ticks low, Ticks high) const {
    if (alive()) world_->set_timer(self_, name, low, high);
  }
  void cancel_timer(Word name) const {
    if (alive()) world_->cancel_timer(self_, name);
  }
  [[nodiscard]] bool has_timer(Word name) const {
    return alive() && world_->agenda().find_timer(self_, name) != detail::cluster::no_slot;
  }

  /// By this node's own clock, which faults may skew, jump and drift.
  [[nodiscard]] Instant now() const {
    step().note_clock_read();
    return world_->host(self_).clock.read(world_->now());
  }

  /// Valid until the handler returns.
  [[nodiscard]] DiskIo disk() const { return world_->disk(self_, life_); }

  /// Choices, properties, counters and outputs.
  [[nodiscard]] Step& step() const {
    return alive() ? world_->step() : detail::cluster::inert_step();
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
  NodeContext(detail::cluster::World& world, NodeId self)
      : world_(&world), self_(self), life_(world.host(self).life) {}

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

 private:
  static inline constinit thread_local NodeContext* active = nullptr;

  detail::cluster::World* world_;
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

  /// What lives outside the nodes, such as a history. It is not fenced: ask `alive()` first.
  [[nodiscard]] System& system() const { return cluster_->system_; }

 private:
  friend class Cluster<System>;

  Context(Cluster<System>& cluster, detail::cluster::World& world, NodeId self)
      : NodeContext(world, self), cluster_(&cluster) {}

  using NodeContext::Scope;

  Cluster<System>* cluster_;
};

}  // namespace simcheck
