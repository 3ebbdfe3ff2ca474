#include <simcheck/core/systems/cluster/world/timers.hpp>

namespace simcheck::detail::world {

void Timers::set(const Event& timer) {
  Slot slot = agenda_.find_timer(timer.to, timer.name);
  if (slot == no_slot) {
    slot = agenda_.add(timer);
  } else {
    agenda_[slot] = timer;
  }
  refresh(slot);
}

void Timers::cancel(NodeId node, Word name) {
  const Slot slot = agenda_.find_timer(node, name);
  if (slot != no_slot) agenda_.remove(slot);
}

void Timers::set_drift(NodeId node, std::int64_t percent) {
  NodeClock& clock = hosts_.clock(node);
  const Instant now = agenda_.now();
  for (Slot slot = 0; slot < agenda_.slots(); ++slot) {
    Event& timer = agenda_[slot];
    if (timer.kind != Event::Kind::timer || timer.to != node) continue;
    for (Instant* time : {&timer.earliest, &timer.deadline, &timer.due}) {
      if (*time <= now || *time == Instant::never()) continue;
      *time = now + NodeClock::rescale(*time - now, clock.drift(), percent);
    }
    refresh(slot);
  }
  clock.set_drift(now, percent);
}

}  // namespace simcheck::detail::world
