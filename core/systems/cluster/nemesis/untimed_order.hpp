#pragma once

#include <cstdint>
#include <vector>

#include <simcheck/core/systems/cluster/nemesis/swarm.hpp>
#include <simcheck/core/systems/cluster/world/world.hpp>

namespace simcheck::detail::nemesis {

/// Picks each event at random by its weight, whenever it is due. The asynchronous envelope allows
/// any order.
///
/// A run that goes on from a prefix needs this. The prefix has already drawn the delays of all that
/// is in flight, so if events went on coming as they fall due, most continuations would be alike.
///
/// Most messages weigh far more than timers, so a protocol gets through a round before it times
/// out. A few are slow, and weigh about as much as a timer. So are those that are held back.
class UntimedOrder {
 public:
  UntimedOrder(const world::World& world, const Scheduler& scheduler);

  /// Holds back all that the node has sent so far.
  void hold_back(NodeId sender, const world::Agenda& agenda) {
    held_up_to_[sender.index] = agenda.serial();
  }

  /// There must be an event to come.
  [[nodiscard]] world::Slot pick(const world::World& world, Random& random) const;

 private:
  [[nodiscard]] int handicap_of_message(const world::Event& message) const;

  // A handicap of n divides an event's weight by 2^n.
  int timer_handicap_;
  int later_timer_handicap_;  // For each timer but the one that is due first.
  int slow_handicap_;
  int held_handicap_;

  Odds of_slow_;  // That a message is slow.
  std::uint64_t seed_;
  std::vector<std::uint32_t> held_up_to_;  // By sender, the serial of the last message held back.
};

}  // namespace simcheck::detail::nemesis
