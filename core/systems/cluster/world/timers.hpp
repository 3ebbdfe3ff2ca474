#pragma once

#include <cstdint>

#include <simcheck/core/systems/cluster/world/agenda.hpp>
#include <simcheck/core/systems/cluster/world/hosts.hpp>

namespace simcheck::detail::world {

/// The nodes' timers. A node has at most one of each name, and it runs by that node's clock.
class Timers {
 public:
  Timers(Hosts& hosts, Agenda& agenda) : hosts_(hosts), agenda_(agenda) {}

  [[nodiscard]] bool is_set(NodeId node, Word name) const {
    return agenda_.find_timer(node, name) != no_slot;
  }

  /// Replaces any timer of that node and name.
  void set(const Event& timer);
  void cancel(NodeId node, Word name);

  /// Changes how fast a node's clock runs, and with that when its timers fire.
  void set_drift(NodeId node, std::int64_t percent);

  /// A pause holds up all of a node's timers but the one that ends it.
  [[nodiscard]] bool can_fire(Slot slot) const {
    const Event& timer = agenda_[slot];
    return !hosts_.is_paused(timer.to) || timer.kind == Event::Kind::end_of_pause;
  }
  /// Makes a timer ready or not, as things now stand.
  void refresh(Slot slot) { agenda_.set_ready(slot, can_fire(slot)); }

 private:
  Hosts& hosts_;
  Agenda& agenda_;
};

}  // namespace simcheck::detail::world
