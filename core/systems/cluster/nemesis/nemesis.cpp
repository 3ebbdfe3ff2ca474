#include <algorithm>
#include <array>

#include <simcheck/core/systems/cluster/nemesis/nemesis.hpp>

namespace simcheck::detail::nemesis {
namespace {

using world::Agenda;
using world::allows;
using world::Event;
using world::fault_action;
using world::FaultKind;
using world::Slot;
using world::World;
using Trigger = TargetedFault::Trigger;

bool toss(Random& random) { return random.below(2) == 0; }

NodeId any_node(const World& world, Random& random) {
  return {static_cast<std::uint32_t>(random.below(world.plan().nodes))};
}

/// A minority, or one half of an even split, of which `member` is one.
std::vector<NodeId> random_group(NodeId member, const World& world, Random& random) {
  const std::size_t most = std::min<std::size_t>(world.plan().nodes / 2, Action::max_arguments);
  std::vector<NodeId> group = {member};
  for (const std::size_t size = 1 + random.below(most); group.size() < size;) {
    const NodeId node = any_node(world, random);
    if (std::ranges::count(group, node) == 0) group.push_back(node);
  }
  std::ranges::sort(group);
  return group;
}

/// Gives a fault that concerns a node the rest of its operands. Nothing if it is not allowed.
[[gnu::noinline]] std::optional<Action> aim(const FaultKind& kind, NodeId node, const World& world,
                                            const cluster::Script& script, Random& random) {
  const bool is_link = kind.operands == world::Operands::link;
  const NodeId other = is_link ? any_node(world, random) : node;
  if (!allows(world, kind.fault, node, other) ||
      !script.leaves_to_chance(kind.fault, node, world)) {
    return std::nullopt;
  }
  if (kind.operands == world::Operands::none) return fault_action(kind.fault);
  if (kind.operands == world::Operands::group) {
    return fault_action(kind.fault, random_group(node, world, random));
  }
  if (is_link) {
    const bool inward = toss(random) && allows(world, kind.fault, other, node);
    return fault_action(kind.fault, inward ? std::array{other, node} : std::array{node, other});
  }
  const std::int64_t limit = kind.largest_amount(world.plan().limits);
  if (limit == 0) return fault_action(kind.fault, node);
  const std::int64_t size = toss(random) ? limit : random.between(1, limit);
  return fault_action(kind.fault, node, toss(random) ? size : -size);
}

/// What follows the last event: `stabilise`, perhaps with outcasts, or the end of the run.
[[gnu::noinline]] std::optional<Action> end_faults(const World& world, Random& random) {
  if (!allows(world, Fault::stabilise)) return std::nullopt;
  const ClusterPlan& plan = world.plan();
  const std::size_t most =
      std::min<std::size_t>({plan.limits.outcasts, (plan.nodes - 1) / 2, Action::max_arguments});
  std::vector<NodeId> outcasts;
  for (NodeId node; node.index < plan.nodes && outcasts.size() < most; ++node.index) {
    if (world.is_faulted(node) && toss(random)) outcasts.push_back(node);
  }
  return fault_action(Fault::stabilise, outcasts);
}

/// Leaves the choice to the scheduler, among all that is enabled and due within the horizon.
[[gnu::noinline]] std::optional<Action> draw_uniformly(const World& world,
                                                       const cluster::Script& script,
                                                       Scheduler& scheduler) {
  if (const auto scripted = script.next_fault(world)) return scripted->action;
  Actions enabled;
  world::list_actions(world, enabled);
  Actions candidates;
  for (const Action& action : enabled) {
    const FaultKind* kind = world::find_fault_kind(action.verb);
    const NodeId node = action.actor.is_node() ? action.actor.node() : NodeId();
    const bool is_candidate =
        kind == nullptr
            ? world.agenda()[world::slot_of(action)].due <= world.end()
            : kind->fault != Fault::stabilise && script.leaves_to_chance(kind->fault, node, world);
    if (is_candidate) candidates.add(action);
  }
  const Action* picked = world.now() <= world.end() ? scheduler.pick(candidates) : nullptr;
  return picked != nullptr ? *picked : end_faults(world, scheduler.random());
}

/// The node that sent or set the newest event, if that is still to come.
std::optional<NodeId> last_to_act(const Agenda& agenda) {
  for (Slot slot = 0; slot < agenda.slots(); ++slot) {
    const Event& event = agenda[slot];
    if (event.kind == Event::Kind::none || event.serial != agenda.serial()) continue;
    return event.is_message() ? event.from : event.to;
  }
  return std::nullopt;
}

std::uint64_t fingerprint_of(NodeId node, const World& world, const NodeObserver& observer) {
  return observer.fingerprint != nullptr ? observer.fingerprint(observer.owner, node)
                                         : world.agenda().serial();
}

}  // namespace

/// What most steps need is inlined here, and what few need is marked to stay out.
[[gnu::flatten]] std::optional<Action> Nemesis::draw(World& world, const cluster::Script& script,
                                                     Scheduler& scheduler,
                                                     const NodeObserver& observer) {
  if (world.is_stable()) return script.calm(world);
  if (scheduler.is_uniform()) return draw_uniformly(world, script, scheduler);
  const Turn turn{world, script, scheduler.random(), observer};

  const bool strikes_first = !swarm_ && begin(turn, scheduler);
  if (!strikes_first && !draw_fault(turn)) {
    return cluster::has_event_to_come(world) ? draw_event(turn) : end_faults(world, turn.random);
  }
  last_ = {};
  if (fault_.actor.is_node() && !world.hosts().is_client(fault_.actor.node())) {
    last_.node = fault_.actor.node();
    last_.was_up = !world.hosts().is_down(*last_.node);
    if (untimed_ && !last_.was_up) untimed_->hold_back(*last_.node, world.agenda());
  }
  return fault_;
}

/// A prefix ends where something rare has just happened to a node, so a nemesis that takes over
/// there often begins by hitting that node.
[[gnu::noinline]] bool Nemesis::begin(const Turn& turn, const Scheduler& scheduler) {
  const World& world = turn.world;
  swarm_.emplace(world.plan(), scheduler);
  if (!scheduler.takes_over()) return false;
  if (!world.agenda().is_bounded()) untimed_.emplace(world, scheduler);
  if (world.now() == Instant{} || turn.random.below(3) != 0) return false;
  const std::optional<NodeId> node = last_to_act(world.agenda());
  const FaultKind* kind = draw_by_budget(world.budget(), turn.random);
  return node && !world.hosts().is_client(*node) && kind != nullptr && inflict(turn, *kind, *node);
}

bool Nemesis::choose(const std::optional<Action>& fault) {
  if (fault) fault_ = *fault;
  return fault.has_value();
}

/// The script comes first, then whatever goes on with a shape, then recoveries, then new faults.
bool Nemesis::draw_fault(const Turn& turn) {
  const bool follows_up = follow_up(turn);
  if (!turn.world.agenda().is_bounded() && !untimed_) hold_back_events(turn);
  if (turn.script.left() > 0) {
    if (const auto scripted = turn.script.next_fault(turn.world)) return choose(scripted->action);
  }
  return follows_up || (flap_ && flap(turn)) || (turn.world.is_faulted() && draw_recovery(turn)) ||
         (happens(swarm_->faults.total, turn.random) && hit(turn, victim(turn)));
}

// Shapes of faults.

/// Hits the node of the last step, because of what it has just done or suffered.
bool Nemesis::follow_up(const Turn& turn) {
  if (!last_.node) return false;
  const NodeId node = *last_.node;
  if (turn.world.hosts().is_down(node)) {
    return last_.was_up && happens(swarm_->of_bounce, turn.random) && bounce(turn, node);
  }
  if (last_.is_watched && is_triggered(turn) && inflict(turn, *swarm_->targeted.kind, node)) {
    --swarm_->targeted.strikes_left;
    return true;
  }
  if (last_.event.empty() || !happens(swarm_->targets(last_.event), turn.random)) {
    return false;
  }
  // Faults have small budgets and stalls have none, so most targets get a stall where they can.
  if (turn.world.agenda().is_bounded() || turn.random.below(4) == 0) return hit(turn, node);
  stall(turn, node);
  return false;
}

[[gnu::noinline]] bool Nemesis::is_triggered(const Turn& turn) const {
  const TargetedFault& targeted = swarm_->targeted;
  if (targeted.trigger == Trigger::handled) return targeted.aims_at(last_.event);
  if (targeted.trigger == Trigger::state_changed) {
    return last_.before != fingerprint_of(*last_.node, turn.world, turn.observer);
  }
  if (turn.observer.outbox == nullptr) return false;
  return std::ranges::any_of(turn.observer.outbox->last_sent(), [&](Slot slot) {
    if (slot >= turn.world.agenda().slots()) return false;
    const Event& sent = turn.world.agenda()[slot];
    return sent.is_message() && sent.serial > last_.before && targeted.aims_at(sent.name);
  });
}

/// Restarts a node that has just died, and holds back what its last life sent. The others then hear
/// from the new life before the old.
[[gnu::noinline]] bool Nemesis::bounce(const Turn& turn, NodeId node) {
  const FaultKind& restart = world::kind_of(Fault::restart);
  std::optional<Action> action = aim(restart, node, turn.world, turn.script, turn.random);
  if (!action || untimed_) return choose(action);
  const Agenda& agenda = turn.world.agenda();
  for (Slot slot = 0; slot < agenda.slots(); ++slot) {
    if (!agenda[slot].is_message() || agenda[slot].from != node) continue;
    delay(turn, slot, turn.world.now() + turn.random.between(1, swarm_->longest_delay));
  }
  return choose(action);
}

void Nemesis::begin_flap(const Turn& turn, const Action& action) {
  const Ticks period = turn.random.between(1, std::max<Ticks>(swarm_->longest_delay / 2, 1));
  flap_ = Flap{world::parse_fault(action).value(), period, turn.world.now() + period};
}

/// Heals the fault or brings it back, each time that its period is over, while the budget lasts.
[[gnu::noinline]] bool Nemesis::flap(const Turn& turn) {
  const World& world = turn.world;
  if (world.agenda().first_due() < flap_->next) return false;
  const ScriptedFault next = flap_->in_force ? ScriptedFault{.fault = Fault::heal} : flap_->fault;
  std::optional<Action> action = world::enabled_action(world, next);
  flap_->in_force = !flap_->in_force;
  flap_->next = flap_->next + flap_->period;
  // It stops one time in four, so that an unlimited budget leaves room for other faults.
  if (flap_->in_force ? !action : turn.random.below(4) == 0) flap_.reset();
  return choose(action);
}

// Single faults.

bool Nemesis::draw_recovery(const Turn& turn) {
  // With these, a run that can only wait for a recovery seldom ends without one, and the search
  // for a faulted node takes constant time in a cluster of any size.
  constexpr int tries_when_idle = 64;
  constexpr std::uint32_t most_nodes_to_try = 16;

  const World& world = turn.world;
  const FaultOdds& recoveries = swarm_->recoveries;
  const std::uint32_t nodes = world.plan().nodes;
  const bool is_idle = !world.agenda().has_ready() && world.now() < world.end();
  for (int tries = is_idle ? tries_when_idle : 1; tries > 0; --tries) {
    const FaultKind* kind = recoveries.pick(turn.random.below(std::max(recoveries.total, certain)));
    if (kind == nullptr) continue;
    NodeId node = any_node(world, turn.random);
    for (std::uint32_t left = std::min(nodes, most_nodes_to_try); left > 0; --left) {
      if (kind->applies(world, node, node) &&
          choose(aim(*kind, node, world, turn.script, turn.random))) {
        return true;
      }
      if (++node.index == nodes) node.index = 0;
    }
  }
  return false;
}

/// One of this run's kinds of fault, aimed at a node.
[[gnu::noinline]] bool Nemesis::hit(const Turn& turn, NodeId node) {
  const FaultKind* kind = swarm_->faults.pick(turn.random.below(swarm_->faults.total));
  return kind != nullptr && inflict(turn, *kind, node);
}

[[gnu::noinline]] bool Nemesis::inflict(const Turn& turn, const FaultKind& kind, NodeId node) {
  const std::optional<Action> action = aim(kind, node, turn.world, turn.script, turn.random);
  const bool is_on_links =
      kind.operands == world::Operands::group || kind.operands == world::Operands::link;
  if (action && is_on_links && !flap_ && happens(swarm_->of_flap, turn.random)) {
    begin_flap(turn, *action);
  }
  return choose(action);
}

/// A node is most vulnerable just after it has done something.
NodeId Nemesis::victim(const Turn& turn) const {
  return last_.node && toss(turn.random) ? *last_.node : any_node(turn.world, turn.random);
}

// Events.

void Nemesis::stall(const Turn& turn, NodeId node) {
  const Ticks length = turn.random.between(1, swarm_->longest_delay);
  const std::uint64_t ways = turn.random.below(4);
  stall_ = {node, turn.world.now() + length, ways != 0, ways != 1};
}

void Nemesis::delay(const Turn& turn, Slot slot, Instant until) {
  Agenda& agenda = turn.world.agenda();
  if (slot >= delayed_.size()) delayed_.resize(std::size_t{agenda.slots()} * 2);
  delayed_[slot] = agenda[slot].serial;
  agenda.postpone(slot, until);
}

/// Postpones the event that is due first, for as long as that is one that is stalled or delayed.
void Nemesis::hold_back_events(const Turn& turn) {
  World& world = turn.world;
  Random& random = turn.random;
  if (happens(swarm_->of_stall, random) && stall_.until <= world.now()) stall(turn, victim(turn));
  Agenda& agenda = world.agenda();
  while (agenda.has_ready()) {
    const Slot slot = agenda.first();
    const Event& next = agenda[slot];
    if (next.due > world.end()) return;
    Instant arrival = std::max(world.now(), next.due);
    if (arrival < stall_.until && next.is_message() &&
        ((stall_.inward && next.to == stall_.node) ||
         (stall_.outward && next.from == stall_.node))) {
      agenda.postpone(slot, stall_.until + random.between(0, world.plan().network.max_latency));
      continue;
    }
    const Odds odds = next.is_message() ? std::max(swarm_->of_delay, swarm_->delays(next.name))
                                        : swarm_->late_timers(next.name);
    if (!happens(odds, random) || (slot < delayed_.size() && delayed_[slot] == next.serial)) return;
    // All of its delays are drawn now, so that it is moved only once.
    do {
      arrival = arrival + random.between(1, swarm_->longest_delay);
    } while (happens(odds, random));
    delay(turn, slot, arrival);
  }
}

std::optional<Action> Nemesis::draw_event(const Turn& turn) {
  const World& world = turn.world;
  const Agenda& agenda = world.agenda();
  Slot slot = agenda.first();
  if (untimed_) {
    slot = untimed_->pick(world, turn.random);
  } else if (happens(swarm_->of_overtaking, turn.random)) {
    const auto other = static_cast<Slot>(turn.random.below(agenda.slots()));
    if (agenda.is_ready(other) && agenda[other].due <= world.end()) slot = other;
  }

  const Event& event = agenda[slot];
  last_ = {};
  if (!world.hosts().is_client(event.to)) last_.node = event.to;
  const FaultOdds& on_messages = swarm_->message_faults;
  const FaultKind* kind = on_messages.total != 0 ? on_messages.pick(roll(turn.random)) : nullptr;
  if (kind != nullptr && world::allows_on_message(world, kind->fault, slot) &&
      turn.script.leaves_to_chance(kind->fault, event.to, world)) {
    return world::message_fault_action(world, kind->fault, slot);
  }
  if (last_.node && !world.hosts().is_down(event.to)) {
    last_.event = event.name;
    last_.was_up = true;
    const TargetedFault& targeted = swarm_->targeted;
    last_.is_watched = targeted.kind != nullptr && targeted.strikes_left > 0 &&
                       targeted.kind->is_affordable(world.budget()) &&
                       happens(targeted.odds, turn.random);
    if (last_.is_watched) {
      last_.before = targeted.trigger == Trigger::state_changed
                         ? fingerprint_of(event.to, world, turn.observer)
                         : agenda.serial();
    }
  }
  return world::event_action(world, slot);
}

}  // namespace simcheck::detail::nemesis
