#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <simcheck/core/systems/cluster/world/world.hpp>

// The kinds of fault and of recovery, as one table. Plans, scripts, records, the nemesis and the
// model checker all work from that table, so a new kind needs only an enumerator and a budget in
// plan.hpp, and a row with its two functions in faults.cpp.
namespace simcheck::detail::world {

/// What follows a fault's verb.
enum class Operands : std::uint8_t { none, node, node_and_amount, link, message, group };

/// A fault as it strikes.
struct Strike {
  World& world;
  Step& step;
  std::vector<NodeCall>& calls;  // What the owner of the nodes must do afterwards, in order.

  const std::vector<NodeId>& nodes;
  std::int64_t amount = 0;
  Slot message = no_slot;

  [[nodiscard]] NodeId node() const { return nodes.front(); }
};

struct FaultKind {
  Fault fault;
  Word verb;
  Operands operands;
  /// Whether it makes sense now, its budget aside. It is given the first and last of its nodes.
  bool (*applies)(const World& world, NodeId first, NodeId last);
  /// Afterwards the world finds for itself which messages are lost and which events are ready.
  void (*strike)(const Strike& strike);
  std::uint32_t FaultBudget::* budget = nullptr;  // Null for a recovery, which is free.
  std::int64_t FaultLimits::* limit = nullptr;    // The largest amount, either way, if it has one.

  [[nodiscard]] bool is_recovery() const { return budget == nullptr; }
  [[nodiscard]] bool is_affordable(const FaultBudget& left) const {
    return is_recovery() || left.*budget > 0;
  }
  [[nodiscard]] std::int64_t largest_amount(const FaultLimits& limits) const {
    return limit != nullptr ? limits.*limit : 0;
  }
};

/// In the order of the enumerators.
std::span<const FaultKind> fault_kinds();
const FaultKind& kind_of(Fault fault);
/// Null if the verb is no fault's.
const FaultKind* find_fault_kind(Word verb);

/// Whether a fault is enabled. The first is for any but a message's, and its nodes must be valid.
bool allows(const World& world, Fault fault, NodeId first = {}, NodeId last = {});
bool allows_on_message(const World& world, Fault fault, Slot message);

/// Spends the fault's budget and makes it happen.
void inflict(Fault fault, const Strike& strike);

/// A process has ended within its handler, by `halt` or in its I/O. Decides whether the power went.
bool loses_power_in_handler(World& world, NodeId node, Step& step);

/// Makes known the faults that the plan allows, so that a search reports those that never strike.
void declare_faults(const ClusterPlan& plan, Check& check);

}  // namespace simcheck::detail::world
