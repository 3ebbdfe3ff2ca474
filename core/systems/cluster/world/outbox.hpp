#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <simcheck/core/systems/cluster/world/world.hpp>

namespace simcheck::detail::world {

/// What a handler has asked of the world, which does not change until the outbox is posted.
///
/// Delays are drawn and the trace is written at once, so both have the order of the node's code.
class Outbox {
 public:
  /// Nodes can act only while there is a step.
  [[nodiscard]] Step* step() const { return step_; }
  void set_step(Step* step) { step_ = step; }

  /// False if the message is lost at once, on a cut link for example. `description` is needed if
  /// the step is traced. The receiver must exist.
  bool send(const World& world, NodeId from, NodeId to, Word name, const std::string* description);
  /// Throws std::invalid_argument if there is no name, or the range is empty.
  void set_timer(const World& world, NodeId node, Word name, Ticks low, Ticks high);
  void cancel_timer(NodeId node, Word name);
  /// Whether the timer would be set if the outbox were posted now.
  [[nodiscard]] bool has_timer(const World& world, NodeId node, Word name);

  /// Throws as `set_timer` does.
  void submit(const World& world, NodeId node, Word name, Submission submission, Ticks low,
              Ticks high);

  [[nodiscard]] bool empty() const { return events_.empty() && serials_ == 0; }

  /// Makes it all happen, and leaves the outbox empty. Returns the slots of the messages, in the
  /// order in which they were sent. They last until the next call.
  const std::vector<Slot>& post(World& world);
  /// What `post` last returned. Any of those slots may have been used again since.
  [[nodiscard]] const std::vector<Slot>& last_sent() const { return sent_; }

 private:
  std::uint32_t next_serial(const World& world) { return world.agenda().serial() + ++serials_; }

  Step* step_ = nullptr;
  std::uint32_t serials_ = 0;
  std::vector<Event> events_;            // One of the kind `none` cancels a timer.
  std::vector<Submission> submissions_;  // One for each disk completion among the events.
  std::vector<Slot> sent_;

  // For `has_timer`: whether each node's timer is set, according to the first `indexed_` events.
  std::map<std::pair<NodeId, std::uint64_t>, bool> index_;
  std::size_t indexed_ = 0;
};

}  // namespace simcheck::detail::world
