#include <algorithm>
#include <utility>

#include <simcheck/core/kernel/fields/pack.hpp>
#include <simcheck/core/systems/cluster/agenda.hpp>

namespace simcheck::detail::cluster {

void Agenda::Timeline::put(Slot slot, Instant time, std::uint32_t serial) {
  if (slot >= positions_.size()) positions_.resize((std::size_t{slot} * 2) + 8, no_slot);
  if (positions_[slot] == no_slot) {
    heap_.push({time, serial, slot}, note_position());
  } else {
    heap_.replace(positions_[slot], {time, serial, slot}, note_position());
  }
}

void Agenda::Timeline::erase(Slot slot) {
  if (!holds(slot)) return;
  heap_.remove(positions_[slot], note_position());
  positions_[slot] = no_slot;
}

void Agenda::Timeline::clear() {
  for (const Mark& mark : heap_) positions_[mark.slot] = no_slot;
  heap_.clear();
}

Slot Agenda::add(const Pending& event, Slot leader) {
  Slot slot = free_;
  if (slot == no_slot) {
    slot = slots();
    entries_.push_back({event});
  } else {
    free_ = entries_[slot].next;
    entries_[slot] = {event};
  }
  if (!event.is_message()) {
    index(slot);
  } else if (fifo_) {
    join_line(slot, leader != no_slot ? leader : find_indexed(event));
  }
  return slot;
}

void Agenda::join_line(Slot slot, Slot leader) {
  Entry& entry = entries_[slot];
  if (leader != no_slot) {
    if (is_indexed(leader)) unindex(leader);
    entry.ahead = leader;
    entry.behind = std::exchange(entries_[leader].behind, slot);
  }
  if (entry.behind == no_slot) {
    index(slot);
  } else {
    entries_[entry.behind].ahead = slot;
  }
}

Slot Agenda::remove(Slot slot) {
  set_ready(slot, false);
  if (ready_count() > 0) {
    // The next event can come from memory while this one is handled. It spans two cache lines.
    const Entry& next = entries_[ready(0)];
    __builtin_prefetch(&next.event);
    __builtin_prefetch(&next.next);
  }
  Entry& entry = entries_[slot];
  if (is_indexed(slot)) unindex(slot);
  if (entry.behind != no_slot) entries_[entry.behind].ahead = entry.ahead;
  if (entry.ahead != no_slot) {
    entries_[entry.ahead].behind = entry.behind;
    if (entry.behind == no_slot) index(entry.ahead);
  }
  entry.event.kind = Pending::Kind::none;
  entry.next = std::exchange(free_, slot);
  return entry.ahead == no_slot ? entry.behind : no_slot;
}

void Agenda::set_ready(Slot slot, bool ready) {
  if (ready) {
    reorder(slot);
  } else {
    by_due_.erase(slot);
    by_deadline_.erase(slot);
  }
}

void Agenda::reorder(Slot slot) {
  const Pending& event = entries_[slot].event;
  by_due_.put(slot, event.due, event.serial);
  if (watches_deadlines_) by_deadline_.put(slot, event.deadline, event.serial);
}

void Agenda::watch_deadlines() {
  watches_deadlines_ = true;
  for (Slot slot = 0; slot < slots(); ++slot) {
    if (is_ready(slot)) reorder(slot);
  }
}

Slot Agenda::find_timer(NodeId node, Word name) const {
  return find_indexed({.kind = Pending::Kind::timer, .to = node, .name = name});
}

std::uint32_t Agenda::place_in_line(Slot slot) const {
  std::uint32_t place = 0;
  for (; waits_its_turn(slot); slot = entries_[slot].ahead) ++place;
  return place;
}

std::vector<Slot> Agenda::in_order() const {
  std::vector<Slot> order;
  for (Slot slot = 0; slot < slots(); ++slot) {
    if ((*this)[slot].kind != Pending::Kind::none && !waits_its_turn(slot)) order.push_back(slot);
  }
  std::ranges::sort(order, {}, [this](Slot slot) { return (*this)[slot].serial; });
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (const Slot behind = entries_[order[i]].behind; behind != no_slot) order.push_back(behind);
  }
  return order;
}

void Agenda::pack(fields::Packer& packer) const {
  // Adding 1 turns `no_slot` into 0, which takes one byte.
  const auto pack_slot = [&packer](Slot slot) { packer.number(Slot{slot + 1}); };
  packer.number(entries_.size());
  pack_slot(free_);
  for (const Entry& entry : entries_) {
    const bool is_free = entry.event.kind == Pending::Kind::none;
    fields::pack(packer, is_free);
    if (is_free) {
      pack_slot(entry.next);
      continue;
    }
    fields::pack(packer, entry.event);
    if (!fifo_) continue;
    pack_slot(entry.ahead);
    pack_slot(entry.behind);
  }
}

void Agenda::unpack(fields::Unpacker& unpacker) {
  const auto unpack_slot = [&unpacker] { return static_cast<Slot>(unpacker.number() - 1); };
  by_due_.clear();
  by_deadline_.clear();
  watches_deadlines_ = false;
  std::ranges::fill(buckets_, no_slot);
  indexed_ = 0;
  entries_.resize(unpacker.number());
  free_ = unpack_slot();
  for (Slot slot = 0; slot < slots(); ++slot) {
    Entry& entry = entries_[slot];
    bool is_free = false;
    fields::unpack(unpacker, is_free);
    if (is_free) {
      entry.event.kind = Pending::Kind::none;
      entry.next = unpack_slot();
      continue;
    }
    fields::unpack(unpacker, entry.event);
    if (fifo_) {
      entry.ahead = unpack_slot();
      entry.behind = unpack_slot();
    }
    if (is_indexed(slot)) index(slot);
  }
}

std::size_t Agenda::bucket_of(const Pending& event) const {
  const std::uint64_t key = event.is_message() ? event.from.index : event.name.key();
  return base::combine(key * base::golden_gamma, event.to.index) & (buckets_.size() - 1);
}

Slot Agenda::find_indexed(const Pending& like) const {
  if (buckets_.empty()) return no_slot;
  Slot slot = buckets_[bucket_of(like)];
  for (; slot != no_slot; slot = entries_[slot].next) {
    const Pending& event = entries_[slot].event;
    if (event.to != like.to || event.is_message() != like.is_message()) continue;
    if (like.is_message() ? event.from == like.from : event.name == like.name) break;
  }
  return slot;
}

bool Agenda::is_indexed(Slot slot) const {
  return !entries_[slot].event.is_message() || (fifo_ && entries_[slot].behind == no_slot);
}

void Agenda::index(Slot slot) {
  const auto insert = [this](Slot inserted) {
    Entry& entry = entries_[inserted];
    entry.next = std::exchange(buckets_[bucket_of(entry.event)], inserted);
  };
  if (++indexed_ * 2 > buckets_.size()) {
    const std::size_t count = std::max<std::size_t>(16, buckets_.size() * 2);
    for (Slot moved : std::exchange(buckets_, std::vector<Slot>(count, no_slot))) {
      while (moved != no_slot) insert(std::exchange(moved, entries_[moved].next));
    }
  }
  insert(slot);
}

void Agenda::unindex(Slot slot) {
  Slot* link = &buckets_[bucket_of(entries_[slot].event)];
  while (*link != slot) link = &entries_[*link].next;
  *link = entries_[slot].next;
  --indexed_;
}

}  // namespace simcheck::detail::cluster
