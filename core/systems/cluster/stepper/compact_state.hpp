#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <simcheck/core/systems/cluster/stepper/parts.hpp>

namespace simcheck::detail::cluster::stepper {

inline constexpr Ticks never = Instant::never().ticks;

/// An event that is yet to happen. Its times count from now, and are never negative.
struct Pending {
  const EventPart* part = nullptr;  // Null in a free slot.
  Ticks earliest = 0;
  Ticks deadline = 0;
  std::uint32_t ahead = 0;  // The messages that must arrive first, on a FIFO link.

  /// When a calm run would take it. The end of a pause, which has no name, waits for its deadline.
  [[nodiscard]] Ticks due() const { return part->event.name.empty() ? deadline : earliest; }
};

/// How the states of one search are laid out.
struct Layout {
  std::uint32_t nodes = 0;  // With the clients.
  bool fifo = false;
  bool timed = false;  // Otherwise no time can ever matter, and all are 0 or `never`.
};

/// A cluster's state as the numbers of its parts, with a hash that every change keeps up to date.
///
/// Events take and free slots as those of a world's agenda do, so actions come in the same order.
struct CompactState {
  using Slot = world::Slot;

  [[nodiscard]] std::uint64_t fingerprint() const {
    return base::scramble(parts_hash + events_hash);
  }

  /// Whether nothing holds an event up, be it a pause, a cut or its link's order.
  [[nodiscard]] bool is_ready(const Pending& pending) const {
    const EventPart* part = pending.part;
    if (part == nullptr || pending.earliest == never) return false;
    if (part->link != 0) return pending.ahead == 0 && (world->open & part->link) != 0;
    return (world->paused & bit_of(part->event.to)) == 0 || part->event.name.empty();
  }

  /// The links on which there is a message, but for the one in that slot.
  [[nodiscard]] LinkBits links_in_use(Slot except) const;

  void pass_time(Ticks ticks);
  /// A message goes last on its link, and a timer replaces any of the same node and name.
  void add(Pending pending, const Layout& layout);
  void duplicate(Slot slot, const Layout& layout);
  void remove(Slot slot, const Layout& layout);

  /// Works `events_hash` out from scratch, which is needed when the envelope changes.
  void rehash_events();

  void pack(fields::Packer& packer, const Layout& layout) const;
  void unpack(fields::Unpacker& unpacker, const Layout& layout, PartIndex<WorldPart>& worlds,
              PartIndex<EventPart>& events);
  void identify(explorable::IdentityWriter& writer, const Layout& layout) const;

  /// Asserts that the hash, the free slots and the order of each link agree with the events.
  void verify(const Layout& layout) const;

  const WorldPart* world = nullptr;
  PartId system = no_part;
  std::array<PartId, max_nodes> nodes{};
  std::vector<Pending> slots;
  std::uint64_t parts_hash = 0;  // The sum of those of the world, the system and the nodes.
  std::uint64_t events_hash = 0;

  // These are no part of the state's identity.
  std::vector<Slot> free_slots;
  Ticks end = 0;             // Of the faults or of the run, from now.
  std::uint64_t asleep = 0;  // A bit for each slot whose event need not be tried here.

 private:
  [[nodiscard]] std::uint64_t hash_of(const Pending& pending) const;
  void place(const Pending& pending);
  void shift_line(LinkBits link, std::uint32_t behind, int places);
};

}  // namespace simcheck::detail::cluster::stepper
