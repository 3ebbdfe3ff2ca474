#include <algorithm>
#include <array>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/core/systems/cluster/world/actions.hpp>

namespace simcheck::detail::world {
namespace {

Word joined(std::span<const NodeId> nodes) {
  std::string text;
  for (const NodeId node : nodes) text += (text.empty() ? "" : "+") + Word(node).text();
  return Word::intern(text);
}

std::vector<NodeId> split_group(std::string_view text) {
  std::vector<NodeId> nodes;
  while (text.starts_with('n')) {
    const std::size_t end = std::min(text.find('+'), text.size());
    nodes.push_back({text::parse_number<std::uint32_t>(text.substr(1, end - 1)).value_or(0) - 1});
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return nodes;
}

void list_events(const World& world, Actions& enabled) {
  const Agenda& agenda = world.agenda();
  for (Slot slot = 0; slot < agenda.slots(); ++slot) {
    // The end of a pause is listed as the recovery `resume`.
    if (agenda.is_enabled(slot) && agenda[slot].kind != Event::Kind::end_of_pause) {
      enabled.add(*event_action(world, slot));
    }
  }
}

/// There are too many amounts to list, so it gives the largest either way.
void list_on_nodes(const World& world, const FaultKind& kind, Actions& enabled) {
  const std::int64_t limit = kind.largest_amount(world.plan().limits);
  for (NodeId node; node.index < world.plan().nodes; ++node.index) {
    if (!allows(world, kind.fault, node, node)) continue;
    enabled.add(fault_action(kind.fault, node, limit));
    if (limit != 0) enabled.add(fault_action(kind.fault, node, -limit));
  }
}

void list_on_pairs(const World& world, const FaultKind& kind, Actions& enabled) {
  for (NodeId first; first.index < world.plan().nodes; ++first.index) {
    for (NodeId second; second.index < world.plan().nodes; ++second.index) {
      const bool is_new = kind.operands == Operands::link ? first != second : first < second;
      if (is_new && allows(world, kind.fault, first, second)) {
        enabled.add(fault_action(kind.fault, std::array{first, second}));
      }
    }
  }
}

void list_stabilise(const World& world, Actions& enabled) {
  if (!allows(world, Fault::stabilise)) return;
  enabled.add(fault_action(Fault::stabilise));
  if (world.plan().limits.outcasts == 0 || world.plan().nodes < 3) return;
  for (NodeId node; node.index < world.plan().nodes; ++node.index) {
    if (world.is_faulted(node)) enabled.add(fault_action(Fault::stabilise, node));
  }
}

void list_faults(const World& world, const FaultKind& kind, Actions& enabled) {
  switch (kind.operands) {
    case Operands::none:
      if (allows(world, kind.fault)) enabled.add(fault_action(kind.fault));
      break;
    case Operands::node:
    case Operands::node_and_amount:
      list_on_nodes(world, kind, enabled);
      break;
    case Operands::link:
      list_on_pairs(world, kind, enabled);
      break;
    case Operands::group:
      // There are too many groups to list, so it gives those of one node or two. Among three nodes,
      // a pair is only what one node leaves.
      list_on_nodes(world, kind, enabled);
      if (world.plan().nodes > 3) list_on_pairs(world, kind, enabled);
      break;
    case Operands::message:
      for (Slot slot = 0; slot < world.agenda().slots(); ++slot) {
        if (!allows_on_message(world, kind.fault, slot)) continue;
        enabled.add(message_fault_action(world, kind.fault, slot));
      }
      break;
  }
}

/// Lists at least the enabled actions that are like one from a record, which may name anything.
void list_like(const World& world, const Action& sought, Actions& enabled) {
  const FaultKind* kind = find_fault_kind(sought.verb);
  if (kind != nullptr && kind->operands != Operands::message) {
    const std::optional<ScriptedFault> fault = parse_fault(sought);
    if (!fault || !cluster::validate_fault(*fault, world.plan()).empty()) return;
    if (const std::optional<Action> action = enabled_action(world, *fault)) enabled.add(*action);
    return;
  }
  const Agenda& agenda = world.agenda();
  const auto [first, second, third, fourth] = sought.arguments;
  if (!first.is_node() || second.empty()) return;
  if (sought.is(timer_verb)) {
    const Slot slot = agenda.find_timer(first.node(), second);
    if (slot != no_slot && agenda.is_enabled(slot)) enabled.add(*event_action(world, slot));
    return;
  }
  const Word receiver = sought.is(complete_verb) ? first : second;
  if (!receiver.is_node()) return;
  for (const Slot slot : agenda.ready_between(first.node(), receiver.node())) {
    if (kind == nullptr) {
      if (agenda.is_enabled(slot)) enabled.add(*event_action(world, slot));
    } else if (allows_on_message(world, kind->fault, slot)) {
      enabled.add(message_fault_action(world, kind->fault, slot));
    }
  }
}

}  // namespace

Action fault_action(Fault fault, std::span<const NodeId> nodes, std::int64_t amount) {
  const FaultKind& kind = kind_of(fault);
  Action action(kind.verb);
  action.fault = !kind.is_recovery();
  if (nodes.size() > Action::max_arguments) {
    action.arguments[0] = joined(nodes);
  } else {
    std::ranges::copy(nodes, action.arguments.begin());
  }
  if (kind.operands == Operands::node_and_amount) action.arguments[1] = amount;
  if (fault != Fault::stabilise && !nodes.empty()) action.actor = nodes[0];
  return action;
}

std::optional<ScriptedFault> parse_fault(const Action& action) {
  const FaultKind* kind = find_fault_kind(action.verb);
  if (kind == nullptr) return std::nullopt;
  ScriptedFault parsed{.fault = kind->fault};
  for (const Word argument : action.arguments) {
    if (argument.is_number()) {
      parsed.amount = argument.number<std::int64_t>();
    } else if (argument.is_node()) {
      parsed.nodes.push_back(argument.node());
    } else if (!argument.empty()) {
      parsed.nodes = split_group(argument.text());
    }
  }
  if (!fault_action(parsed.fault, parsed.nodes, parsed.amount).is_like(action)) return std::nullopt;
  return parsed;
}

[[gnu::noinline]] Action message_fault_action(const World& world, Fault fault, Slot message) {
  Action action = *event_action(world, message);
  action.verb = kind_of(fault).verb;
  action.fault = true;
  return action;
}

[[gnu::noinline]] std::optional<Action> enabled_action(const World& world,
                                                       const ScriptedFault& fault) {
  const std::vector<NodeId>& nodes = fault.nodes;
  if (kind_of(fault.fault).operands != Operands::message) {
    const bool allowed = nodes.empty() ? allows(world, fault.fault)
                                       : allows(world, fault.fault, nodes.front(), nodes.back());
    if (!allowed) return std::nullopt;
    return fault_action(fault.fault, nodes, fault.amount);
  }
  const Agenda& agenda = world.agenda();
  const std::vector<Slot>& on_link = agenda.ready_between(nodes[0], nodes[1]);
  const auto oldest =
      std::ranges::min_element(on_link, {}, [&agenda](Slot slot) { return agenda[slot].serial; });
  if (oldest == on_link.end() || !allows_on_message(world, fault.fault, *oldest)) {
    return std::nullopt;
  }
  return message_fault_action(world, fault.fault, *oldest);
}

void take_fault(World& world, const Action& action, Instant planned, Step& step,
                std::vector<NodeCall>& calls) {
  const FaultKind* kind = find_fault_kind(action.verb);
  SIMCHECK_ASSERT(kind != nullptr);
  world.move_time(world.now(), planned, step);
  if (kind->operands == Operands::message) {
    inflict(kind->fault, {world, step, calls, {}, 0, slot_of(action)});
  } else {
    const ScriptedFault fault = parse_fault(action).value();
    inflict(kind->fault, {world, step, calls, fault.nodes, fault.amount});
  }
}

void list_actions(const World& world, Actions& enabled) {
  if (const Action* sought = enabled.sought()) {
    list_like(world, *sought, enabled);
    return;
  }
  list_events(world, enabled);
  for (const FaultKind& kind : fault_kinds()) {
    if (!kind.is_affordable(world.budget()) || !enabled.wants(kind.verb)) continue;
    if (kind.fault == Fault::stabilise) {
      list_stabilise(world, enabled);
    } else if (!kind.is_recovery() || world.is_faulted()) {
      list_faults(world, kind, enabled);
    }
  }
}

}  // namespace simcheck::detail::world
