#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <simcheck/core/kernel/model/action.hpp>
#include <simcheck/core/systems/cluster/world/faults.hpp>

// A world's steps as actions: how they are spelled, which are enabled, and taking one.
namespace simcheck::detail::world {

// Events.

inline bool is_event(const Action& action) {
  return action.is(deliver_verb) || action.is(timer_verb) || action.is(miss_verb) ||
         action.is(complete_verb);
}

/// The event that an action takes, drops or duplicates.
inline Slot slot_of(const Action& action) { return static_cast<Slot>(action.handle); }

/// What happens to a ready event if no fault strikes it. There always is an action. It is built in
/// the type that `draw` and `calm` return, because copying it there took a tenth of a step's time.
inline std::optional<Action> event_action(const World& world, Slot slot) {
  const Event& event = world.agenda()[slot];
  const bool is_message = event.is_message();
  const Word verb = is_message ? (world.hosts().is_down(event.to) ? miss_verb : deliver_verb)
                    : event.kind == Event::Kind::timer        ? timer_verb
                    : event.kind == Event::Kind::end_of_pause ? resume_verb
                                                              : complete_verb;
  std::optional<Action> action(std::in_place, verb, event.from,
                               is_message ? Word(event.to) : event.name,
                               is_message ? event.name : Word());
  action->actor = event.to;
  // A pause may end as an event or as a recovery, and the two must be one action.
  if (event.kind != Event::Kind::end_of_pause) {
    action->cause = event.cause;
    // With the serial on top, like messages sort in the order in which they were sent.
    action->handle = (std::uint64_t{event.serial} << 32) | slot;
  }
  return action;
}

// Faults.

/// The action of any fault but a message's. A group with more nodes than an action has arguments is
/// one word, as in `n1+n2+n3+n4+n5`.
Action fault_action(Fault fault, std::span<const NodeId> nodes = {}, std::int64_t amount = 0);

inline Action fault_action(Fault fault, NodeId node, std::int64_t amount = 0) {
  return fault_action(fault, {&node, 1}, amount);
}

/// The reverse. Nothing if the action is not spelled as `fault_action` would spell it.
std::optional<ScriptedFault> parse_fault(const Action& action);

/// A fault such as `drop`, on a ready message.
Action message_fault_action(const World& world, Fault fault, Slot message);

/// A valid fault's action, if it is enabled. A message's takes the oldest on the link.
std::optional<Action> enabled_action(const World& world, const ScriptedFault& fault);

/// Takes an enabled action that is no event, at `planned` unless a record says otherwise, and adds
/// to `calls` what must then be done to the nodes.
void take_fault(World& world, const Action& action, Instant planned, Step& step,
                std::vector<NodeCall>& calls);

// Both.

void list_actions(const World& world, Actions& enabled);

}  // namespace simcheck::detail::world
