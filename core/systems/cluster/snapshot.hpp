#pragma once

#include <vector>

#include <simcheck/core/systems/cluster/script.hpp>
#include <simcheck/core/systems/cluster/system.hpp>

namespace simcheck::detail::cluster {

/// The parts of a saved cluster that have the user's types.
struct SavedCluster {
  const Value* system = nullptr;
  Value durable;                       // By node.
  std::vector<const Value*> nodes;     // Null for one that is down.
  std::vector<const Value*> messages;  // By slot; null where there is a timer.
};

/// Loads the other parts, and checks that all fit together. Throws InputError.
SavedCluster load_cluster(const Value& saved, world::World& world, Script& script,
                          bool has_durable_state);

/// A node as people see it, with the faults that are in force on its host.
Value with_faults(Value view, NodeId node, const world::World& world);

/// A list with an item for each node, as an object that names the nodes.
Value view_by_node(Value list);

/// An event as a part of the state's identity.
template <class Message>
struct EventView {
  const world::Event* event;
  const Message* message;
  const world::Submission* submission;
  std::uint32_t place_in_line;
  Instant now;

  template <class Sink>
  void identify(Sink& sink) const {
    sink.word((std::uint64_t{place_in_line} << 8) | static_cast<std::uint64_t>(event->kind));
    sink.node(event->from);
    sink.node(event->to);
    sink.word(event->name.key());
    sink.instant(std::max(now, event->earliest));
    sink.instant(std::max(now, event->deadline));
    if (submission != nullptr) fields::identify(sink, *submission);
    if constexpr (is_listed<Message>) {
      if (message != nullptr) fields::identify(sink, *message);
    }
  }
};

/// Valid until the next call on this thread.
template <class Message>
const std::vector<EventView<Message>>& event_views(
    const world::World& world, const std::vector<std::optional<Message>>& messages) {
  thread_local std::vector<EventView<Message>> views;
  views.clear();
  const world::Agenda& agenda = world.agenda();
  for (world::Slot first = 0; first < agenda.slots(); ++first) {
    if (agenda[first].kind == world::Event::Kind::none || agenda.waits_its_turn(first)) continue;
    std::uint32_t place = 0;
    for (world::Slot slot = first; slot != world::no_slot; slot = agenda.behind(slot)) {
      const world::Event& event = agenda[slot];
      views.push_back({&event, event.is_message() ? &*messages[slot] : nullptr,
                       event.is_disk_completion() ? &world.disk_queue()[slot] : nullptr, place++,
                       world.now()});
    }
  }
  return views;
}

}  // namespace simcheck::detail::cluster
