#include <algorithm>

#include <simcheck/core/systems/cluster/director.hpp>

namespace simcheck::detail::cluster {
namespace {

std::uint64_t roll_odds(Random& random) { return random.next() >> 32; }

std::uint64_t odds_of(Ratio ratio) { return (ratio.numerator << 32) / ratio.denominator; }

/// The odds that a run's grudges give a kind of event: for most kinds none, and for a few high.
std::uint64_t grudge(std::uint64_t grudges, Word kind) {
  constexpr std::array<std::uint64_t, 3> in_quarters = {3, 2, 1};
  const std::uint64_t level = base::combine(grudges, kind.key()) % 8;
  return grudges != 0 && level < in_quarters.size() ? odds_of({in_quarters[level], 4}) : 0;
}

bool has_event_to_come(const World& world) {
  return world.agenda().ready_count() > 0 &&
         std::max(world.now(), world.agenda().first_due()) <= world.end();
}

NodeId any_node(const World& world, Random& random) {
  return {static_cast<std::uint32_t>(random.below(world.plan().nodes))};
}

/// A minority, or an even split, of which `member` is one.
Action random_partition(NodeId member, const World& world, Random& random) {
  const std::size_t most = std::min<std::size_t>(world.plan().nodes / 2, Action::max_arguments);
  std::vector<NodeId> group = {member};
  for (const std::size_t size = 1 + random.below(most); group.size() < size;) {
    const NodeId node = any_node(world, random);
    if (std::ranges::count(group, node) == 0) group.push_back(node);
  }
  std::ranges::sort(group);
  return fault_action(Fault::partition, group);
}

Action random_stabilise(const World& world, Random& random) {
  const ClusterPlan& plan = world.plan();
  const std::size_t most =
      std::min<std::size_t>({plan.limits.outcasts, (plan.nodes - 1) / 2, Action::max_arguments});
  std::vector<NodeId> outcasts;
  for (NodeId node; node.index < plan.nodes && outcasts.size() < most; ++node.index) {
    if (world.is_troubled(node) && random.below(2) == 0) outcasts.push_back(node);
  }
  return fault_action(Fault::stabilise, outcasts);
}

bool is_on_network(Fault fault) {
  return fault == Fault::partition || fault == Fault::cut || fault == Fault::heal;
}

}  // namespace

Director::Director(const ClusterPlan& plan) : script_left_(plan.script.size()) {
  for (const ScriptedFault& scripted : plan.script) script_.push_back(&scripted);
  // Addresses keep the faults of one time in the order in which the script has them.
  std::ranges::sort(script_, std::greater(), [](const ScriptedFault* scripted) {
    return std::pair(scripted->at, scripted);
  });
}

/// A scripted fault comes before the events of its time. One that makes no sense when its time has
/// come, such as the restart of a node that is up, is passed over.
std::optional<Director::Cue> Director::next_scripted(const World& world) const {
  const Instant next_event = std::max(world.now(), world.agenda().first_due());
  for (std::size_t place = script_left_; place-- > 0;) {
    if (script_[place]->at > next_event.ticks) break;
    if (const auto action = world.action_of(*script_[place])) {
      return Cue{*action, {script_[place]->at}, place};
    }
  }
  return std::nullopt;
}

std::optional<Director::Cue> Director::upcoming(const World& world) const {
  if (auto scripted = next_scripted(world)) return scripted;
  const Agenda& agenda = world.agenda();
  if (agenda.ready_count() == 0) return std::nullopt;
  return Cue{world.action_of(agenda.ready(0)), std::max(world.now(), agenda.first_due())};
}

Instant Director::follow_script(const Action& action, const World& world) {
  const std::optional<Cue> cue = upcoming(world);
  if (!cue || !cue->action.is_like(action)) return world.now();
  if (cue->place_in_script) {
    script_left_ = *cue->place_in_script;
  } else {
    while (script_left_ > 0 && script_[script_left_ - 1]->at <= cue->time.ticks) --script_left_;
  }
  return cue->time;
}

std::optional<Action> Director::calm(const World& world) const {
  if (const auto scripted = next_scripted(world)) return scripted->action;
  if (has_event_to_come(world)) return world.action_of(world.agenda().ready(0));
  return world.action_of(ScriptedFault{.fault = Fault::stabilise});
}

Director::Mix Director::draw_mix(const World& world, const Scheduler& scheduler) {
  Mix mix;
  for (const FaultKind& kind : fault_kinds) {
    Odds& odds = mix.of_fault[static_cast<std::size_t>(kind.fault)];
    if (kind.fault == Fault::stabilise) continue;
    if (kind.budget == nullptr) {
      odds = odds_of({1, std::uint64_t{1} << scheduler.setting(kind.verb, 1, 7)});
      mix.of_any_recovery += odds;
    } else if (world.plan().faults.*kind.budget == 0) {
      continue;
    } else if (kind.operands == Operands::message) {
      odds = odds_of(scheduler.rate(kind.verb, 2, 7));
    } else {
      odds = odds_of(scheduler.rate(kind.verb, 3, 8));
      mix.of_any_fault += odds;
    }
  }
  const auto grudges = [&scheduler](Word name) {
    const auto seed =
        static_cast<std::uint64_t>(scheduler.setting(name, 0, Instant::never().ticks));
    return seed % 4 != 0 ? seed : 0;
  };
  mix.ambush_grudges = grudges("ambushes");
  if (world.is_bounded()) return mix;
  mix.delay_grudges = grudges("delays");
  mix.of_straggler = odds_of(scheduler.rate("straggler", 2, 6));
  mix.of_stall = odds_of(scheduler.rate("stall", 3, 7));
  mix.of_haste = odds_of(scheduler.rate("haste", 2, 7));
  // The system's own time scale is unknown, but lies between the latency and the horizon.
  const Ticks latency = std::max<Ticks>(world.plan().network.max_latency, 1);
  const auto doublings = scheduler.setting("longest-delay", 3, 7);
  mix.longest_delay = static_cast<Ticks>(std::min<base::Int128>(
      base::Int128{latency} << doublings, std::max(world.plan().horizon / 2, latency)));
  return mix;
}

std::optional<Action> Director::draw(World& world, Scheduler& scheduler) {
  if (world.is_stable()) return calm(world);
  if (!mix_) mix_ = draw_mix(world, scheduler);
  Random& random = scheduler.random();
  const std::optional<Action> ambushed =
      mix_->ambush_grudges != 0 ? ambush(world, random) : std::nullopt;
  if (!world.is_bounded()) hold_back_messages(world, random);
  if (script_left_ > 0) {
    if (const auto scripted = next_scripted(world)) return scripted->action;
  }

  if (ambushed) return ambushed;

  const bool idle = !has_event_to_come(world);
  if (world.has_trouble()) {
    // A run that waits only for a recovery seldom ends without one.
    const int tries =
        idle && world.now() < world.end() && world.agenda().ready_count() == 0 ? 64 : 1;
    for (int i = 0; i < tries; ++i) {
      const Odds roll = random.below(std::max(mix_->of_any_recovery, Odds{1} << 32));
      if (auto recovery = draw_fault(any_node(world, random), world, random, roll, true))
        return recovery;
    }
  }
  if (const Odds roll = roll_odds(random); roll < mix_->of_any_fault) {
    if (auto fault = draw_fault(victim(world, random), world, random, roll, false)) return fault;
  }
  if (!idle) return draw_event(world, random);
  if (!world.allows(Fault::stabilise)) return std::nullopt;
  return random_stabilise(world, random);
}

std::optional<Action> Director::draw_fault(NodeId node, const World& world, Random& random,
                                           Odds roll, bool recovery) const {
  for (const FaultKind& kind : fault_kinds) {
    if ((kind.budget == nullptr) != recovery || kind.operands == Operands::message) continue;
    const Odds odds = mix_->of_fault[static_cast<std::size_t>(kind.fault)];
    if (roll < odds) return aim(kind.fault, node, world, random);
    roll -= odds;
  }
  return std::nullopt;
}

std::optional<Action> Director::aim(Fault fault, NodeId node, const World& world,
                                    Random& random) const {
  const std::uint32_t nodes = world.plan().nodes;
  const FaultKind& kind = kind_of(fault);
  if (kind.budget == nullptr && kind.operands == Operands::node) {
    for (std::uint32_t i = 1; i < std::min(nodes, 16U) && !world.allows(fault, node); ++i) {
      node.index = (node.index + 1) % nodes;
    }
  }
  const NodeId other = any_node(world, random);
  if (!world.allows(fault, node, other) || !is_free(fault, node, world)) return std::nullopt;

  if (fault == Fault::heal) return fault_action(fault, std::span<const NodeId>());
  if (fault == Fault::partition) return random_partition(node, world, random);
  if (fault == Fault::cut) {
    const bool inward = random.below(2) == 0 && world.allows(fault, other, node);
    return fault_action(fault, inward ? std::array{other, node} : std::array{node, other});
  }
  const std::int64_t limit = limit_of(fault, world.plan().limits);
  if (limit == 0) return fault_action(fault, node);
  const std::int64_t size = random.below(2) == 0 ? limit : random.between(1, limit);
  return fault_action(fault, node, random.below(2) == 0 ? size : -size);
}

/// Chance keeps off what the script has touched or will touch, and leaves the script its budget.
bool Director::is_free(Fault fault, NodeId node, const World& world) const {
  const auto allowance = kind_of(fault).budget;
  const auto shares_budget = [allowance](const ScriptedFault* scripted) {
    return kind_of(scripted->fault).budget == allowance;
  };
  if (allowance != nullptr &&
      world.budget().*allowance <=
          std::ranges::count_if(std::span(script_).first(script_left_), shares_budget)) {
    return false;
  }
  if (kind_of(fault).operands == Operands::message) return true;
  return std::ranges::none_of(world.plan().script, [&](const ScriptedFault& scripted) {
    if (is_on_network(fault)) return is_on_network(scripted.fault);
    const Operands operands = kind_of(scripted.fault).operands;
    return operands == kind_of(fault).operands && scripted.nodes[0] == node;
  });
}

/// A node is most vulnerable just after it has done something.
NodeId Director::victim(const World& world, Random& random) const {
  const bool aimed = last_actor_.index < world.plan().nodes && random.below(2) == 0;
  return aimed ? last_actor_ : any_node(world, random);
}

std::optional<Action> Director::ambush(const World& world, Random& random) {
  if (last_event_.empty() || last_actor_.index >= world.plan().nodes ||
      roll_odds(random) >= grudge(mix_->ambush_grudges, last_event_)) {
    return std::nullopt;
  }
  if (world.is_bounded() || random.below(4) == 0) {
    return draw_fault(last_actor_, world, random, random.below(mix_->of_any_fault), false);
  }
  stall(last_actor_, world, random);
  return std::nullopt;
}

void Director::stall(NodeId node, const World& world, Random& random) {
  const Ticks length = random.between(1, mix_->longest_delay);
  const std::uint64_t ways = random.below(4);
  stall_ = {node, world.now() + length, ways != 0, ways != 1};
}

void Director::hold_back_messages(World& world, Random& random) {
  if (roll_odds(random) < mix_->of_stall && stall_.until <= world.now()) {
    stall(victim(world, random), world, random);
  }
  const Agenda& agenda = world.agenda();
  while (agenda.ready_count() > 0) {
    const Pending& next = agenda[agenda.ready(0)];
    if (!next.is_message() || next.due > world.end()) return;
    const Instant arrival = std::max(world.now(), next.due);
    const bool stalled =
        (stall_.inward && next.to == stall_.node) || (stall_.outward && next.from == stall_.node);
    if (stalled && arrival < stall_.until) {
      world.postpone(agenda.ready(0),
                     stall_.until + random.between(0, world.plan().network.max_latency));
    } else if (roll_odds(random) <
               std::max(mix_->of_straggler, grudge(mix_->delay_grudges, next.name))) {
      world.postpone(agenda.ready(0), arrival + random.between(1, mix_->longest_delay));
    } else {
      return;
    }
  }
}

Action Director::draw_event(const World& world, Random& random) const {
  const Agenda& agenda = world.agenda();
  Slot slot = agenda.ready(0);
  if (roll_odds(random) < mix_->of_haste) {
    const Slot other = agenda.ready(random.below(agenda.ready_count()));
    if (agenda[other].due <= world.end()) slot = other;
  }
  for (const Fault fault : {Fault::drop, Fault::duplicate}) {
    const Odds odds = mix_->of_fault[static_cast<std::size_t>(fault)];
    if (odds != 0 && roll_odds(random) < odds && world.allows(fault, slot) &&
        is_free(fault, {}, world)) {
      return world.action_of(slot, fault);
    }
  }
  return world.action_of(slot);
}

}  // namespace simcheck::detail::cluster
