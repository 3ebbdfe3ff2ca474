#include <algorithm>
#include <array>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/cluster/world/faults.hpp>
#include <simcheck/core/systems/cluster/world/tracing.hpp>

namespace simcheck::detail::world {
namespace {

bool always_applies(const World& /*world*/, NodeId /*first*/, NodeId /*last*/) { return true; }

// Processes.

bool is_up(const World& world, NodeId node, NodeId /*last*/) {
  return !world.hosts().is_down(node);
}

bool is_running(const World& world, NodeId node, NodeId /*last*/) {
  return world.hosts()[node].status == Host::Status::running;
}

/// Ending a process takes the node's own code: its destructor, and perhaps `on_stop`.
template <NodeCall::Kind How>
void end_process(const Strike& strike) {
  strike.calls.push_back({How, strike.node()});
}

bool can_restart(const World& world, NodeId node, NodeId /*last*/) {
  return !world.is_stable() && world.plan().limits.restarts && world.hosts().is_down(node);
}

void restart_node(const Strike& strike, NodeId node) {
  Hosts& hosts = strike.world.hosts();
  mark(strike.step, node, "restart");
  strike.step.count("restarts");
  // An outage lasts until its own step ends it, but a disk that failed by chance works again.
  if (hosts.has_disks() && !hosts[node].disk_is_out) hosts.disk(node).repair();
  hosts.set_status(node, Host::Status::running, strike.step);
  strike.calls.push_back({NodeCall::Kind::start, node});
}

void restart(const Strike& strike) { restart_node(strike, strike.node()); }

void pause_node(const Strike& strike) {
  World& world = strike.world;
  const NodeId node = strike.node();
  mark(strike.step, node, "pause");
  world.hosts().set_status(node, Host::Status::paused, strike.step);
  Agenda& agenda = world.agenda();
  if (!agenda.is_bounded()) return;
  const Instant limit = world.now() + world.plan().limits.pause;
  agenda.set_serial(agenda.serial() + 1);
  world.timers().set({Event::Kind::end_of_pause, node, node, Word(), world.now(), limit, limit,
                      strike.step.number(), agenda.serial()});
}

/// An outcast stays paused, unless the envelope limits every pause.
bool can_resume(const World& world, NodeId node, NodeId /*last*/) {
  return world.hosts().is_paused(node) &&
         (!world.is_stable() || world.plan().timing == Timing::bounded);
}

void resume_node(const Strike& strike, NodeId node) {
  mark(strike.step, node, "resume");
  strike.step.count("resumes");
  strike.world.hosts().set_status(node, Host::Status::running, strike.step);
  strike.world.timers().cancel(node, Word());
}

void resume(const Strike& strike) { resume_node(strike, strike.node()); }

// The network.

bool can_partition(const World& world, NodeId /*first*/, NodeId /*last*/) {
  return world.plan().nodes > 1;
}

void partition(const Strike& strike) {
  strike.world.network().partition(strike.nodes, strike.step);
}

bool can_cut(const World& world, NodeId from, NodeId to) {
  return from != to && !world.network().is_cut({from, to});
}

void cut(const Strike& strike) {
  strike.world.network().cut({strike.nodes[0], strike.nodes[1]}, strike.step);
}

bool can_heal(const World& world, NodeId /*first*/, NodeId /*last*/) {
  return !world.is_stable() && !world.network().is_whole();
}

void heal(const Strike& strike) {
  World& world = strike.world;
  mark(strike.step, Word(), "heal");
  strike.step.count("heals");
  world.network().heal_cuts([](Network::Link /*link*/) { return true; }, strike.step);
  for (NodeId node; node.index < world.plan().nodes; ++node.index) {
    world.hosts().set_side(node, 0, strike.step);
  }
}

/// A node's messages to itself never cross the network.
bool crosses_network(const World& /*world*/, NodeId from, NodeId to) { return from != to; }

void drop(const Strike& strike) {
  strike.world.network().lose(strike.message, "dropped", strike.step);
}

void duplicate(const Strike& strike) {
  const Slot copy = strike.world.network().duplicate(strike.message, strike.step);
  strike.calls.push_back({.kind = NodeCall::Kind::copy, .slot = strike.message, .copy = copy});
}

// Clocks.

void skew(const Strike& strike) {
  strike.world.hosts().clock(strike.node()).set_offset(strike.world.now(), strike.amount);
}

void jump(const Strike& strike) { strike.world.hosts().clock(strike.node()).jump(strike.amount); }

void drift(const Strike& strike) { strike.world.timers().set_drift(strike.node(), strike.amount); }

// Disks.

bool disk_works(const World& world, NodeId node, NodeId /*last*/) {
  return !world.hosts()[node].disk_is_out;
}

void break_disk(const Strike& strike) {
  strike.world.hosts().set_disk_out(strike.node(), true);
  strike.world.hosts().disk(strike.node()).break_down();
}

void fill_disk(const Strike& strike) {
  strike.world.hosts().set_disk_out(strike.node(), true);
  strike.world.hosts().disk(strike.node()).fill_up();
}

bool can_repair_disk(const World& world, NodeId node, NodeId /*last*/) {
  return !world.is_stable() && world.hosts()[node].disk_is_out;
}

void repair_disk_of(Hosts& hosts, NodeId node) {
  hosts.set_disk_out(node, false);
  if (hosts.has_disks()) hosts.disk(node).repair();
}

void repair_disk(const Strike& strike) { repair_disk_of(strike.world.hosts(), strike.node()); }

// The end of all faults.

bool can_stabilise(const World& world, NodeId /*first*/, NodeId /*last*/) {
  return !world.is_stable() && world.plan().settle > 0;
}

void stabilise(const Strike& strike) {
  World& world = strike.world;
  Hosts& hosts = world.hosts();
  world.become_stable();
  // Shrinking may have removed a node's fault, and a healthy node can go on to lead the others.
  for (const NodeId node : strike.nodes) hosts.set_outcast(node, world.is_faulted(node));
  mark(strike.step, Word(), "heal", strike.nodes.empty() ? "all" : "the rest");
  const auto heals = [&](Network::Link link) {
    const bool has_outcast = hosts[link.first].outcast || hosts[link.second].outcast;
    return !has_outcast || !world.plan().limits.lasting_cuts;
  };
  world.network().heal_cuts(heals, strike.step);
  for (NodeId node; node.index < world.plan().nodes; ++node.index) {
    if (hosts[node].outcast) continue;
    hosts.set_side(node, 0, strike.step);
    repair_disk_of(hosts, node);
    if (hosts.is_paused(node)) resume_node(strike, node);
    if (hosts.is_down(node)) restart_node(strike, node);
  }
}

using Budget = FaultBudget;
using Limits = FaultLimits;
using How = NodeCall::Kind;

constexpr auto all_fault_kinds = std::to_array<FaultKind>({
    {Fault::crash, "crash", Operands::node, is_up, end_process<How::crash>, &Budget::crashes},
    {Fault::kill, "kill", Operands::node, is_up, end_process<How::kill>, &Budget::kills},
    {Fault::stop, "stop", Operands::node, is_running, end_process<How::stop>, &Budget::stops},
    {Fault::pause, "pause", Operands::node, is_running, pause_node, &Budget::pauses},
    {Fault::partition, "partition", Operands::group, can_partition, partition, &Budget::partitions},
    {Fault::cut, "cut", Operands::link, can_cut, cut, &Budget::cuts},
    {Fault::drop, "drop", Operands::message, crosses_network, drop, &Budget::drops},
    {Fault::duplicate, "duplicate", Operands::message, crosses_network, duplicate,
     &Budget::duplicates},
    {Fault::skew, "skew", Operands::node_and_amount, always_applies, skew, &Budget::skews,
     &Limits::skew},
    {Fault::jump, "jump", Operands::node_and_amount, always_applies, jump, &Budget::jumps,
     &Limits::jump},
    {Fault::drift, "drift", Operands::node_and_amount, always_applies, drift, &Budget::drifts,
     &Limits::drift},
    {Fault::break_disk, "break-disk", Operands::node, disk_works, break_disk,
     &Budget::disk_outages},
    {Fault::fill_disk, "fill-disk", Operands::node, disk_works, fill_disk, &Budget::disk_outages},
    {Fault::restart, "restart", Operands::node, can_restart, restart},
    {Fault::resume, resume_verb, Operands::node, can_resume, resume},
    {Fault::heal, "heal", Operands::none, can_heal, heal},
    {Fault::repair_disk, "repair-disk", Operands::node, can_repair_disk, repair_disk},
    {Fault::stabilise, "stabilise", Operands::group, can_stabilise, stabilise},
});

constexpr bool has_the_order_of_the_enumerators() {
  for (std::size_t i = 0; i < all_fault_kinds.size(); ++i) {
    if (all_fault_kinds[i].fault != static_cast<Fault>(i)) return false;
  }
  return true;
}
static_assert(has_the_order_of_the_enumerators(), "the rows must be in the order of enum Fault");

void spend(const FaultKind& kind, FaultBudget& left) {
  SIMCHECK_ASSERT(kind.is_affordable(left));
  if (!kind.is_recovery() && left.*kind.budget < FaultBudget::unlimited) --(left.*kind.budget);
}

}  // namespace

std::span<const FaultKind> fault_kinds() { return all_fault_kinds; }

const FaultKind& kind_of(Fault fault) {
  SIMCHECK_ASSERT(static_cast<std::size_t>(fault) < all_fault_kinds.size());
  return all_fault_kinds[static_cast<std::size_t>(fault)];
}

const FaultKind* find_fault_kind(Word verb) {
  const auto* found = std::ranges::find(all_fault_kinds, verb, &FaultKind::verb);
  return found == all_fault_kinds.end() ? nullptr : found;
}

bool allows(const World& world, Fault fault, NodeId first, NodeId last) {
  const FaultKind& kind = kind_of(fault);
  return kind.is_affordable(world.budget()) && kind.applies(world, first, last);
}

bool allows_on_message(const World& world, Fault fault, Slot message) {
  const Event& event = world.agenda()[message];
  return event.is_message() && world.agenda().is_ready(message) &&
         allows(world, fault, event.from, event.to);
}

void inflict(Fault fault, const Strike& strike) {
  const FaultKind& kind = kind_of(fault);
  spend(kind, strike.world.budget());
  kind.strike(strike);
  // A fault on one message leaves all others as they were, and there may be very many.
  if (kind.operands != Operands::message) strike.world.refresh(strike.step);
}

bool loses_power_in_handler(World& world, NodeId node, Step& step) {
  // A power loss can do all that a kill can, and more, so it gets most of the chances.
  constexpr Ratio odds_of_kill{1, 4};

  if (world.hosts()[node].halted) return false;
  if (world.budget().kills == 0 || !step.flip("power-stays-on", odds_of_kill)) return true;
  spend(kind_of(Fault::kill), world.budget());
  return false;
}

void declare_faults(const ClusterPlan& plan, Check& check) {
  for (const FaultKind& kind : all_fault_kinds) {
    if (!kind.is_recovery() && plan.faults.*kind.budget > 0) check.declare_fault(kind.verb);
  }
  for (const ScriptedFault& scripted : plan.script) {
    const FaultKind& kind = kind_of(scripted.fault);
    if (!kind.is_recovery()) check.declare_fault(kind.verb);
  }
  Disk::declare_faults(check, plan.faults.disk);
}

}  // namespace simcheck::detail::world
