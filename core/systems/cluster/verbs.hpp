#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include <simcheck/core/kernel/model/action.hpp>
#include <simcheck/core/systems/cluster/plan.hpp>

// How faults are spelled as actions.
namespace simcheck::detail::cluster {

/// What follows a fault's verb.
enum class Operands : std::uint8_t { none, node, node_and_amount, link, message, group };

struct FaultKind {
  Fault fault;
  Word verb;
  Operands operands;
  std::uint32_t FaultBudget::* budget = nullptr;  // Null for a recovery, which is free.
};

/// In the order of the enumerators.
inline constexpr std::array fault_kinds = {
    FaultKind{Fault::crash, "crash", Operands::node, &FaultBudget::crashes},
    FaultKind{Fault::kill, "kill", Operands::node, &FaultBudget::kills},
    FaultKind{Fault::stop, "stop", Operands::node, &FaultBudget::stops},
    FaultKind{Fault::pause, "pause", Operands::node, &FaultBudget::pauses},
    FaultKind{Fault::partition, "partition", Operands::group, &FaultBudget::partitions},
    FaultKind{Fault::cut, "cut", Operands::link, &FaultBudget::cuts},
    FaultKind{Fault::drop, "drop", Operands::message, &FaultBudget::drops},
    FaultKind{Fault::duplicate, "duplicate", Operands::message, &FaultBudget::duplicates},
    FaultKind{Fault::skew, "skew", Operands::node_and_amount, &FaultBudget::skews},
    FaultKind{Fault::jump, "jump", Operands::node_and_amount, &FaultBudget::jumps},
    FaultKind{Fault::drift, "drift", Operands::node_and_amount, &FaultBudget::drifts},
    FaultKind{Fault::break_disk, "break-disk", Operands::node, &FaultBudget::disk_outages},
    FaultKind{Fault::fill_disk, "fill-disk", Operands::node, &FaultBudget::disk_outages},
    FaultKind{Fault::restart, "restart", Operands::node},
    FaultKind{Fault::resume, "resume", Operands::node},
    FaultKind{Fault::heal, "heal", Operands::none},
    FaultKind{Fault::repair_disk, "repair-disk", Operands::node},
    FaultKind{Fault::stabilise, "stabilise", Operands::group},
};

constexpr const FaultKind& kind_of(Fault fault) {
  return fault_kinds[static_cast<std::size_t>(fault)];
}

/// Null if the verb is no fault's.
const FaultKind* find_fault_kind(Word verb);

/// The largest amount, either way, that a clock fault may have.
std::int64_t limit_of(Fault fault, const FaultLimits& limits);

/// The action of any fault but a message's. A group with more nodes than an action has arguments is
/// one word, as in `n1+n2+n3+n4+n5`.
Action fault_action(Fault fault, std::span<const NodeId> nodes, std::int64_t amount = 0);

inline Action fault_action(Fault fault, NodeId node, std::int64_t amount = 0) {
  return fault_action(fault, {&node, 1}, amount);
}

/// The reverse. Nothing if the action is not spelled as `fault_action` would spell it.
std::optional<ScriptedFault> parse_fault(const Action& action);

}  // namespace simcheck::detail::cluster
