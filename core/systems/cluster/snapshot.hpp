#pragma once

#include <vector>

#include <simcheck/core/systems/cluster/director.hpp>
#include <simcheck/core/systems/cluster/system.hpp>

namespace simcheck::detail::cluster {

/// The parts of a saved cluster that have the user's types.
struct SavedCluster {
  const Value* system = nullptr;
  std::vector<const Value*> nodes;     // Null for one that is down.
  std::vector<const Value*> messages;  // By slot; null where there is a timer.
};

/// Loads the other parts, and checks that all fit together. Throws InputError.
SavedCluster load_cluster(const Value& saved, World& world, Director& director);

/// An event as a part of the state's identity.
template <class Message>
struct EventView {
  const Pending* event;
  const Message* message;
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
    if constexpr (is_listed<Message>) {
      if (message != nullptr) fields::identify(sink, *message);
    }
  }
};

/// Valid until the next call on this thread.
template <class Message>
const std::vector<EventView<Message>>& event_views(
    const World& world, const std::vector<std::optional<Message>>& messages) {
  thread_local std::vector<EventView<Message>> views;
  views.clear();
  const Agenda& agenda = world.agenda();
  for (Slot slot = 0; slot < agenda.slots(); ++slot) {
    const Pending& event = agenda[slot];
    if (event.kind == Pending::Kind::none) continue;
    views.push_back({&event, event.is_message() ? &*messages[slot] : nullptr,
                     agenda.place_in_line(slot), world.now()});
  }
  return views;
}

}  // namespace simcheck::detail::cluster
