#include <algorithm>
#include <array>
#include <span>

#include <simcheck/core/systems/cluster/nemesis/untimed_order.hpp>

namespace simcheck::detail::nemesis {

// Over these ranges and some way past them, the events that it took to find the examples' planted
// bugs varied by less than a factor of two. Weights for names and links gained nothing.
UntimedOrder::UntimedOrder(const world::World& world, const Scheduler& scheduler)
    : timer_handicap_(static_cast<int>(scheduler.setting("timer-weight", 2, 6))),
      later_timer_handicap_(timer_handicap_ +
                            (2 * static_cast<int>(scheduler.setting("later-timer-weight", 0, 2)))),
      slow_handicap_(timer_handicap_ + static_cast<int>(scheduler.setting("slow-weight", -1, 2))),
      held_handicap_(timer_handicap_ + static_cast<int>(scheduler.setting("held-weight", -1, 2))),
      of_slow_(certain >> scheduler.setting("slow", 1, 4)),
      seed_(static_cast<std::uint64_t>(scheduler.setting("which-slow", 0, Instant::never().ticks))),
      held_up_to_(world.hosts().size()) {
  // The prefix may have been holding back what is in flight now, so half of these runs go on so.
  if (world.now() > Instant{} && scheduler.setting("hold-all", 0, 1) == 1) {
    std::ranges::fill(held_up_to_, world.agenda().serial());
  }
}

int UntimedOrder::handicap_of_message(const world::Event& message) const {
  if (message.serial <= held_up_to_[message.from.index]) return held_handicap_;
  return (base::combine(seed_, message.serial) >> 32) < of_slow_ ? slow_handicap_ : 0;
}

world::Slot UntimedOrder::pick(const world::World& world, Random& random) const {
  // Of a large agenda only this many slots are looked at, which bounds the cost of a step.
  constexpr world::Slot most_slots = 64;
  constexpr std::uint64_t full_weight = std::uint64_t{1} << 16;

  const world::Agenda& agenda = world.agenda();
  const world::Slot begin =
      agenda.slots() <= most_slots ? 0 : static_cast<world::Slot>(random.below(agenda.slots()));
  std::array<world::Slot, most_slots> slots{};
  std::size_t count = 0;
  Instant first_timer = Instant::never();
  for (world::Slot slot = begin; slot < std::min(agenda.slots(), begin + most_slots); ++slot) {
    if (!agenda.is_ready(slot) || agenda[slot].due > world.end()) continue;
    slots[count++] = slot;
    if (agenda[slot].is_timer()) first_timer = std::min(first_timer, agenda[slot].due);
  }
  if (count == 0) return agenda.first();

  std::array<std::uint64_t, most_slots> sums{};
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const world::Event& event = agenda[slots[i]];
    const int of_timer = event.due == first_timer ? timer_handicap_ : later_timer_handicap_;
    total += full_weight >> (event.is_timer() ? of_timer : handicap_of_message(event));
    sums[i] = total;
  }
  const std::span used(sums.data(), count);
  return slots[std::ranges::upper_bound(used, random.below(total)) - used.begin()];
}

}  // namespace simcheck::detail::nemesis
