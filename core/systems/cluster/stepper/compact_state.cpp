#include <algorithm>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/cluster/stepper/compact_state.hpp>

namespace simcheck::detail::cluster::stepper {
namespace {

// "Never" is packed as 0, so that it takes one byte.
void pack_time(fields::Packer& packer, Ticks time) {
  packer.number(time == never ? 0 : static_cast<std::uint64_t>(time) + 1);
}

Ticks unpack_time(fields::Unpacker& unpacker) {
  const std::uint64_t number = unpacker.number();
  return number == 0 ? never : static_cast<Ticks>(number - 1);
}

bool is_on(const Pending& pending, LinkBits link) {
  return pending.part != nullptr && pending.part->link == link;
}

}  // namespace

/// In the asynchronous envelope an event's times are no part of the state.
inline std::uint64_t CompactState::hash_of(const Pending& pending) const {
  std::uint64_t hash = pending.part->hash;
  if (pending.ahead != 0) hash = base::combine(hash, pending.ahead);
  if (!world->bounded) return hash;
  return base::combine(base::combine(hash, static_cast<std::uint64_t>(pending.earliest)),
                       static_cast<std::uint64_t>(pending.deadline));
}

void CompactState::rehash_events() {
  events_hash = 0;
  for (const Pending& pending : slots) {
    if (pending.part != nullptr) events_hash += hash_of(pending);
  }
}

LinkBits CompactState::links_in_use(Slot except) const {
  LinkBits links = 0;
  for (Slot slot = 0; slot < slots.size(); ++slot) {
    if (slots[slot].part != nullptr && slot != except) links |= slots[slot].part->link;
  }
  return links;
}

void CompactState::pass_time(Ticks ticks) {
  const auto left = [ticks](Ticks time) {
    return time == never ? never : std::max<Ticks>(time - ticks, 0);
  };
  for (Pending& pending : slots) {
    pending.earliest = left(pending.earliest);
    pending.deadline = left(pending.deadline);
  }
  if (end != never) end = std::max<Ticks>(end - ticks, -1);
  if (world->bounded) rehash_events();
}

void CompactState::place(const Pending& pending) {
  events_hash += hash_of(pending);
  if (free_slots.empty()) {
    slots.push_back(pending);
  } else {
    slots[free_slots.back()] = pending;
    free_slots.pop_back();
  }
}

/// Moves the messages of a link that have more than `behind` ahead of them.
void CompactState::shift_line(LinkBits link, std::uint32_t behind, int places) {
  for (Pending& pending : slots) {
    if (!is_on(pending, link) || pending.ahead <= behind) continue;
    events_hash -= hash_of(pending);
    pending.ahead += places;
    events_hash += hash_of(pending);
  }
}

void CompactState::add(Pending pending, const Layout& layout) {
  const LinkBits link = pending.part->link;
  if (link == 0) {
    const auto set = std::ranges::find(slots, pending.part, &Pending::part);
    if (set != slots.end()) remove(static_cast<Slot>(set - slots.begin()), layout);
  } else if (layout.fifo) {
    for (const Pending& other : slots) pending.ahead += is_on(other, link) ? 1 : 0;
  }
  place(pending);
}

void CompactState::duplicate(Slot slot, const Layout& layout) {
  Pending copy = slots[slot];
  if (layout.fifo) shift_line(copy.part->link, copy.ahead++, 1);
  place(copy);
}

void CompactState::remove(Slot slot, const Layout& layout) {
  const Pending pending = std::exchange(slots[slot], {});
  events_hash -= hash_of(pending);
  free_slots.push_back(slot);
  if (layout.fifo && pending.part->link != 0) shift_line(pending.part->link, pending.ahead, -1);
}

void CompactState::pack(fields::Packer& packer, const Layout& layout) const {
  packer.raw(&parts_hash, sizeof parts_hash);
  packer.number(world->id);
  packer.number(system);
  for (std::uint32_t node = 0; node < layout.nodes; ++node) packer.number(nodes[node]);
  packer.number(slots.size());
  for (const Pending& pending : slots) {
    if (pending.part == nullptr) {
      packer.number(0);
      continue;
    }
    packer.number(((pending.part->id + std::uint64_t{1}) << 1) | (pending.earliest == never));
    if (layout.fifo) packer.number(pending.ahead);
    if (!layout.timed) continue;
    pack_time(packer, pending.earliest);
    pack_time(packer, pending.deadline);
  }
  for (const Slot slot : free_slots) packer.number(slot);
  if (layout.timed) packer.signed_number(end);
  packer.number(asleep);
}

void CompactState::unpack(fields::Unpacker& unpacker, const Layout& layout,
                          PartIndex<WorldPart>& worlds, PartIndex<EventPart>& events) {
  const auto next = [&unpacker] { return static_cast<std::uint32_t>(unpacker.number()); };
  unpacker.raw(&parts_hash, sizeof parts_hash);
  world = &worlds[next()];
  system = next();
  for (std::uint32_t node = 0; node < layout.nodes; ++node) nodes[node] = next();
  slots.resize(next());
  std::size_t free = 0;
  for (Pending& pending : slots) {
    pending = {};
    const std::uint64_t code = unpacker.number();
    if (code == 0) {
      ++free;
      continue;
    }
    pending.part = &events[static_cast<PartId>((code >> 1) - 1)];
    if ((code & 1) != 0) pending.earliest = pending.deadline = never;
    if (layout.fifo) pending.ahead = next();
    if (!layout.timed) continue;
    pending.earliest = unpack_time(unpacker);
    pending.deadline = unpack_time(unpacker);
  }
  free_slots.resize(free);
  for (Slot& slot : free_slots) slot = next();
  end = layout.timed ? unpacker.signed_number() : never;
  asleep = unpacker.number();
  rehash_events();
}

void CompactState::identify(explorable::IdentityWriter& writer, const Layout& layout) const {
  writer.word(world->id);
  writer.word(system);
  for (std::uint32_t node = 0; node < layout.nodes; ++node) writer.word(nodes[node]);

  thread_local std::vector<std::array<std::uint64_t, 4>> sorted;
  sorted.clear();
  for (const Pending& pending : slots) {
    if (pending.part == nullptr) continue;
    sorted.push_back({pending.part->id, pending.ahead, static_cast<std::uint64_t>(pending.earliest),
                      static_cast<std::uint64_t>(pending.deadline)});
  }
  std::ranges::sort(sorted);
  writer.word(sorted.size());
  for (const auto& [id, ahead, earliest, deadline] : sorted) {
    writer.word(id);
    if (layout.fifo) writer.word(ahead);
    if (!world->bounded) continue;
    writer.word(earliest);
    writer.word(deadline);
  }
}

void CompactState::verify(const Layout& layout) const {
  std::uint64_t hash = 0;
  std::size_t free = 0;
  for (const Pending& pending : slots) {
    if (pending.part == nullptr) {
      ++free;
      continue;
    }
    hash += hash_of(pending);
    const auto is_ahead = [&](const Pending& other) {
      return is_on(other, pending.part->link) && other.ahead < pending.ahead;
    };
    SIMCHECK_ASSERT(pending.ahead == std::ranges::count_if(slots, is_ahead));
    SIMCHECK_ASSERT(pending.ahead == 0 || layout.fifo);
  }
  SIMCHECK_ASSERT(hash == events_hash);
  SIMCHECK_ASSERT(free == free_slots.size());
  for (const Slot slot : free_slots) SIMCHECK_ASSERT(slots[slot].part == nullptr);
}

}  // namespace simcheck::detail::cluster::stepper
