#pragma once

#include <functional>
#include <utility>
#include <vector>

#include <simcheck/core/systems/cluster/world/agenda.hpp>
#include <simcheck/core/systems/cluster/world/hosts.hpp>

namespace simcheck::detail::world {

/// The links between the hosts, and the messages on them. It knows a message only as an event in
/// the agenda; the cluster keeps the contents under the same slot.
class Network {
 public:
  /// A sender and a receiver.
  using Link = std::pair<NodeId, NodeId>;

  Network(Hosts& hosts, Agenda& agenda) : hosts_(hosts), agenda_(agenda) {}

  // Links. Those of clients are never cut.

  [[nodiscard]] bool is_whole() const { return !hosts_.is_partitioned() && cuts_.empty(); }
  [[nodiscard]] bool reaches(NodeId from, NodeId to) const {
    return is_whole() || is_open({from, to});
  }
  /// The links that are cut one way, in order.
  [[nodiscard]] const std::vector<Link>& cuts() const { return cuts_; }
  [[nodiscard]] bool is_cut(Link link) const;

  void partition(const std::vector<NodeId>& group, Step& step);
  void cut(Link link, Step& step);
  void heal_cuts(const std::function<bool(Link)>& heals, Step& step);
  void set_cuts(std::vector<Link> cuts) { cuts_ = std::move(cuts); }

  // Messages.

  /// Why a message cannot exist on this link; null if it can.
  [[nodiscard]] const char* obstacle(NodeId from, NodeId to) const {
    const NetworkSettings& settings = hosts_.plan().network;
    if (!settings.partitions_hold && !reaches(from, to)) return "the link is cut";
    if (settings.crashes_drop && hosts_.is_down(to)) return "the receiver is down";
    return nullptr;
  }

  Slot add(const Event& message, Slot leader = no_slot) {
    const Slot slot = agenda_.add(message, leader);
    refresh(slot);
    return slot;
  }

  void remove(Slot slot) {
    const Slot successor = agenda_.remove(slot);
    if (successor != no_slot) refresh(successor);
  }

  void lose(Slot slot, const char* why, Step& step);
  /// Returns the slot of the copy.
  Slot duplicate(Slot slot, Step& step);

  [[nodiscard]] bool can_arrive(Slot slot) const {
    const Event& message = agenda_[slot];
    return !agenda_.waits_its_turn(slot) && !hosts_.is_paused(message.to) &&
           reaches(message.from, message.to);
  }
  /// Makes a message ready or not, as things now stand.
  void refresh(Slot slot) { agenda_.set_ready(slot, can_arrive(slot)); }

 private:
  [[nodiscard]] bool is_open(Link link) const;

  Hosts& hosts_;
  Agenda& agenda_;
  std::vector<Link> cuts_;

 public:
  SIMCHECK_FIELDS(multiset(cuts_))
};

}  // namespace simcheck::detail::world
