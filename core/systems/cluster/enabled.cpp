#include <algorithm>

#include <simcheck/core/systems/cluster/verbs.hpp>
#include <simcheck/core/systems/cluster/world.hpp>

// What can happen next in a world.
namespace simcheck::detail::cluster {

Action World::action_of(Slot slot) const {
  const Pending& event = agenda_[slot];
  if (event.kind == Pending::Kind::end_of_pause) return fault_action(Fault::resume, event.to);
  const Word verb = host(event.to).status == Host::Status::down ? Word("miss") : "deliver";
  Action action = event.is_message() ? Action(verb, event.from, event.to, event.name)
                                     : Action("timer", event.to, event.name);
  action.actor = event.to;
  action.cause = event.cause;
  action.handle =
      (std::uint64_t{event.serial} << 32) | slot;  // Like messages sort as they were sent.
  return action;
}

Action World::action_of(Slot slot, Fault fault) const {
  Action action = action_of(slot);
  action.verb = kind_of(fault).verb;
  action.fault = true;
  return action;
}

std::optional<Action> World::action_of(const ScriptedFault& scripted) const {
  const std::vector<NodeId>& nodes = scripted.nodes;
  if (kind_of(scripted.fault).operands != Operands::message) {
    const bool allowed = nodes.empty() ? allows(scripted.fault)
                                       : allows(scripted.fault, nodes.front(), nodes.back());
    if (!allowed) return std::nullopt;
    return fault_action(scripted.fault, nodes, scripted.amount);
  }
  for (const Slot slot : agenda_.in_order()) {
    const bool on_link = agenda_[slot].from == nodes[0] && agenda_[slot].to == nodes[1];
    if (on_link && allows(scripted.fault, slot)) return action_of(slot, scripted.fault);
  }
  return std::nullopt;
}

bool World::is_enabled(Slot slot) const {
  return agenda_.is_ready(slot) && agenda_[slot].earliest <= agenda_.first_deadline();
}

bool World::allows(Fault fault, Slot message) const {
  const Pending& event = agenda_[message];
  return budget().*kind_of(fault).budget > 0 && event.is_message() && event.from != event.to &&
         agenda_.is_ready(message);
}

bool World::allows(Fault fault, NodeId first, NodeId second) const {
  const auto allowance = kind_of(fault).budget;
  if (allowance != nullptr && budget().*allowance == 0) return false;
  const Host& machine = host(first);
  switch (fault) {
    case Fault::crash:
    case Fault::kill:
      return machine.status != Host::Status::down;
    case Fault::stop:
    case Fault::pause:
      return machine.status == Host::Status::running;
    case Fault::partition:
      return plan_->nodes > 1;
    case Fault::cut:
      return first != second && !std::ranges::binary_search(state_.cuts, std::pair(first, second));
    case Fault::break_disk:
    case Fault::fill_disk:
      return !machine.disk_is_out;
    case Fault::restart:
      return !is_stable() && plan_->limits.restarts && machine.status == Host::Status::down;
    case Fault::resume:
      return machine.status == Host::Status::paused &&
             (!is_stable() || plan_->timing == Timing::bounded);
    case Fault::heal:
      return !is_stable() && troubled_ &&
             (!state_.cuts.empty() || std::ranges::any_of(state_.hosts, &Host::side));
    case Fault::repair_disk:
      return !is_stable() && machine.disk_is_out;
    case Fault::stabilise:
      return !is_stable() && plan_->settle > 0;
    default:
      return true;
  }
}

bool World::is_troubled(NodeId node) const {
  const auto touches_node = [node](std::pair<NodeId, NodeId> cut) {
    return cut.first == node || cut.second == node;
  };
  return host(node).status != Host::Status::running || host(node).side != 0 ||
         host(node).disk_is_out ||
         (plan_->limits.lasting_cuts && std::ranges::any_of(state_.cuts, touches_node));
}

void World::list(Actions& enabled) const {
  if (const Action* sought = enabled.sought()) {
    list_like(*sought, enabled);
    return;
  }
  list_events(enabled);
  for (const FaultKind& kind : fault_kinds) {
    const bool affordable = kind.budget != nullptr ? budget().*kind.budget > 0
                                                   : troubled_ || kind.fault == Fault::stabilise;
    if (affordable && enabled.wants(kind.verb)) list_faults(kind.fault, enabled);
  }
}

void World::list_events(Actions& enabled) const {
  for (Slot slot = 0; slot < agenda_.slots(); ++slot) {
    if (is_enabled(slot) && agenda_[slot].kind != Pending::Kind::end_of_pause) {
      enabled.add(action_of(slot));
    }
  }
}

/// There are too many groups and amounts to list: it gives those of one or two nodes, and the
/// limits.
void World::list_faults(Fault fault, Actions& enabled) const {
  const Operands operands = kind_of(fault).operands;
  if (operands == Operands::message) {
    for (Slot slot = 0; slot < agenda_.slots(); ++slot) {
      if (allows(fault, slot)) enabled.add(action_of(slot, fault));
    }
    return;
  }
  if (operands == Operands::none || fault == Fault::stabilise) {
    if (!allows(fault)) return;
    enabled.add(fault_action(fault, std::span<const NodeId>()));
    if (fault == Fault::heal || plan_->limits.outcasts == 0 || plan_->nodes < 3) return;
  }
  const std::int64_t limit = limit_of(fault, plan_->limits);
  const bool takes_pairs = fault == Fault::cut || (fault == Fault::partition && plan_->nodes > 3);
  for (NodeId first; first.index < plan_->nodes; ++first.index) {
    if (fault != Fault::cut && allows(fault, first) &&
        (fault != Fault::stabilise || is_troubled(first))) {
      enabled.add(fault_action(fault, first, limit));
      if (limit != 0) enabled.add(fault_action(fault, first, -limit));
    }
    for (NodeId second; takes_pairs && second.index < plan_->nodes; ++second.index) {
      if ((fault == Fault::cut || first < second) && allows(fault, first, second)) {
        enabled.add(fault_action(fault, std::array{first, second}));
      }
    }
  }
}

void World::list_like(const Action& sought, Actions& enabled) const {
  const FaultKind* kind = find_fault_kind(sought.verb);
  if (kind != nullptr && kind->operands != Operands::message) {
    const std::optional<ScriptedFault> fault = parse_fault(sought);
    if (!fault || !validate_fault(*fault, *plan_).empty()) return;
    if (const std::optional<Action> action = action_of(*fault)) enabled.add(*action);
    return;
  }
  if (!sought[0].is_node()) return;
  if (sought.is("timer")) {
    const Slot slot = sought[1].empty() ? no_slot : agenda_.find_timer(sought[0].node(), sought[1]);
    if (slot != no_slot && is_enabled(slot)) enabled.add(action_of(slot));
    return;
  }
  if (!sought[1].is_node()) return;
  const NodeId from = sought[0].node();
  const NodeId to = sought[1].node();
  for (Slot slot = 0; slot < agenda_.slots(); ++slot) {
    const Pending& event = agenda_[slot];
    if (event.to != to || event.from != from || !event.is_message()) continue;
    if (kind == nullptr && is_enabled(slot)) enabled.add(action_of(slot));
    if (kind != nullptr && allows(kind->fault, slot)) enabled.add(action_of(slot, kind->fault));
  }
}

}  // namespace simcheck::detail::cluster
