#include <algorithm>
#include <functional>
#include <span>

#include <simcheck/core/systems/cluster/script.hpp>

namespace simcheck::detail::cluster {
namespace {

bool changes_links(Fault fault) {
  using enum world::Operands;
  const world::Operands operands = world::kind_of(fault).operands;
  return fault != Fault::stabilise && (operands == group || operands == link || operands == none);
}

}  // namespace

Script::Script(const ClusterPlan& plan) : left_(plan.script.size()) {
  for (const ScriptedFault& scripted : plan.script) faults_.push_back(&scripted);
  // Addresses keep the faults of one time in the order in which the script has them.
  std::ranges::sort(faults_, std::greater(), [](const ScriptedFault* scripted) {
    return std::pair(scripted->at, scripted);
  });
}

/// A scripted fault comes before the events of its time. One that makes no sense when its time has
/// come, such as the restart of a node that is up, is passed over.
[[gnu::noinline]] std::optional<Script::Next> Script::next_fault(const world::World& world) const {
  for (std::size_t place = left_; place-- > 0;) {
    if (faults_[place]->at > world.agenda().first_due().ticks) break;
    if (const auto action = world::enabled_action(world, *faults_[place])) {
      return Next{*action, {faults_[place]->at}, place};
    }
  }
  return std::nullopt;
}

std::optional<Script::Next> Script::upcoming(const world::World& world) const {
  if (auto scripted = next_fault(world)) return scripted;
  const world::Agenda& agenda = world.agenda();
  if (!agenda.has_ready()) return std::nullopt;
  return Next{*world::event_action(world, agenda.first()), agenda.first_due()};
}

std::optional<Action> Script::calm(const world::World& world) const {
  if (left_ > 0) {
    if (const auto scripted = next_fault(world)) return scripted->action;
  }
  if (has_event_to_come(world)) return world::event_action(world, world.agenda().first());
  return world::enabled_action(world, {.fault = Fault::stabilise});
}

Instant Script::follow(const Action& action, const world::World& world) {
  // The end of a bounded pause is the only recovery that has a time without being in the script.
  if (left_ == 0 && !action.is(world::resume_verb)) return world.now();
  const std::optional<Next> next = upcoming(world);
  if (!next || !next->action.is_like(action)) return world.now();
  if (next->place_in_script) {
    left_ = *next->place_in_script;
  } else {
    while (left_ > 0 && faults_[left_ - 1]->at <= next->time.ticks) --left_;
  }
  return next->time;
}

[[gnu::noinline]] bool Script::leaves_to_chance(Fault fault, NodeId node,
                                                const world::World& world) const {
  if (faults_.empty()) return true;
  const world::FaultKind& kind = world::kind_of(fault);
  const auto shares_budget = [&kind](const ScriptedFault* scripted) {
    return world::kind_of(scripted->fault).budget == kind.budget;
  };
  if (!kind.is_recovery() &&
      world.budget().*kind.budget <=
          std::ranges::count_if(std::span(faults_).first(left_), shares_budget)) {
    return false;
  }
  if (kind.operands == world::Operands::message) return true;
  return std::ranges::none_of(faults_, [&](const ScriptedFault* scripted) {
    if (changes_links(fault)) return changes_links(scripted->fault);
    return world::kind_of(scripted->fault).operands == kind.operands && scripted->nodes[0] == node;
  });
}

}  // namespace simcheck::detail::cluster
