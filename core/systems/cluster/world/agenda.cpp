#include <algorithm>
#include <utility>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/kernel/fields/pack.hpp>
#include <simcheck/core/systems/cluster/world/agenda.hpp>

namespace simcheck::detail::world {

/// A search makes an agenda for every run, so it starts with room for what a few nodes need.
[[gnu::noinline]] void Agenda::grow() {
  const std::size_t capacity = std::max<std::size_t>(32, events_.size() * 2);
  events_.reserve(capacity);
  links_.reserve(capacity);
  free_.reserve(capacity);
}

Slot Agenda::add(const Event& event, Slot leader) {
  Slot slot = slots();
  if (free_.empty()) {
    if (slot == events_.capacity()) grow();
    events_.push_back(event);
    links_.emplace_back();
  } else {
    slot = free_.back();
    free_.pop_back();
    events_[slot] = event;
  }
  if (event.is_timer()) {
    index(slot);
  } else if (fifo_ && event.is_message()) {
    join_line(slot, leader != no_slot ? leader : find_indexed(event));
  }
  return slot;
}

Slot Agenda::remove(Slot slot) {
  Event& event = events_[slot];
  SIMCHECK_ASSERT(event.kind != Event::Kind::none);
  set_ready(slot, false);
  // The next events can come from memory while this one is handled.
  for (const TimedSlot& next : by_due_.worth_prefetching()) {
    __builtin_prefetch(&events_[next.slot]);
    by_deadline_.prefetch(next.slot);
  }
  if (is_indexed(slot)) unindex(slot);
  event.kind = Event::Kind::none;
  free_.push_back(slot);
  return fifo_ ? leave_line(slot) : no_slot;
}

void Agenda::join_line(Slot slot, Slot leader) {
  Links& links = links_[slot];
  if (leader != no_slot) {
    if (is_indexed(leader)) unindex(leader);
    links.ahead = leader;
    links.behind = std::exchange(links_[leader].behind, slot);
  }
  if (links.behind == no_slot) {
    index(slot);
  } else {
    links_[links.behind].ahead = slot;
  }
}

Slot Agenda::leave_line(Slot slot) {
  const Slot ahead = std::exchange(links_[slot].ahead, no_slot);
  const Slot behind = std::exchange(links_[slot].behind, no_slot);
  if (behind != no_slot) links_[behind].ahead = ahead;
  if (ahead == no_slot) return behind;
  links_[ahead].behind = behind;
  if (behind == no_slot) index(ahead);
  return no_slot;
}

void Agenda::set_ready(Slot slot, bool ready) {
  Event& event = events_[slot];
  ready = ready && event.earliest != Instant::never();
  if (ready_routes_) [[unlikely]] {
    note_route(slot, ready);
  }
  if (!ready) {
    by_due_.erase(slot);
    by_deadline_.erase(slot);
    return;
  }
  if (bounded_) {
    event.deadline = std::max(event.deadline, now_);
    event.due = std::min(event.due, event.deadline);
    by_deadline_.put(slot, event.deadline, event.serial);
  }
  by_due_.put(slot, event.due, event.serial);
}

void Agenda::postpone(Slot slot, Instant due) {
  Event& event = events_[slot];
  event.due = std::max(event.due, bounded_ ? std::min(due, event.deadline) : due);
  if (is_ready(slot)) by_due_.put(slot, event.due, event.serial);
}

Slot Agenda::find_timer(NodeId node, Word name) const {
  return find_indexed({.kind = Event::Kind::timer, .to = node, .name = name});
}

[[gnu::noinline]] void Agenda::note_route(Slot slot, bool ready) {
  const Route route(events_[slot].from, events_[slot].to, slot);
  if (ready) {
    ready_routes_->insert(route);
  } else {
    ready_routes_->erase(route);
  }
}

const std::vector<Slot>& Agenda::ready_between(NodeId from, NodeId to) const {
  // Looking at this many events takes about as long as adding one to a std::set and removing it.
  constexpr Slot most_to_scan = 128;

  found_.clear();
  if (slots() <= most_to_scan) {
    for (Slot slot = 0; slot < slots(); ++slot) {
      const Event& event = events_[slot];
      if (event.to == to && event.from == from && is_ready(slot)) found_.push_back(slot);
    }
    return found_;
  }
  if (!ready_routes_) {
    ready_routes_.emplace();
    for (Slot slot = 0; slot < slots(); ++slot) {
      if (is_ready(slot)) ready_routes_->emplace(events_[slot].from, events_[slot].to, slot);
    }
  }
  const auto end = ready_routes_->lower_bound({from, to, no_slot});
  for (auto route = ready_routes_->lower_bound({from, to, 0}); route != end; ++route) {
    found_.push_back(std::get<Slot>(*route));
  }
  return found_;
}

std::vector<Slot> Agenda::in_order() const {
  std::vector<Slot> order;
  for (Slot slot = 0; slot < slots(); ++slot) {
    if (events_[slot].kind != Event::Kind::none && !waits_its_turn(slot)) order.push_back(slot);
  }
  std::ranges::sort(order, {}, [this](Slot slot) { return events_[slot].serial; });
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (behind(order[i]) != no_slot) order.push_back(behind(order[i]));
  }
  return order;
}

void Agenda::pack(fields::Packer& packer) const {
  fields::pack(packer, std::tie(now_, serial_, bounded_));
  fields::pack(packer, free_);
  packer.number(slots());
  for (Slot slot = 0; slot < slots(); ++slot) {
    const bool is_free = events_[slot].kind == Event::Kind::none;
    fields::pack(packer, is_free);
    if (is_free) continue;
    fields::pack(packer, events_[slot]);
    if (!fifo_) continue;
    // Adding 1 turns `no_slot` into 0, which takes one byte.
    packer.number(Slot{links_[slot].ahead + 1});
    packer.number(Slot{links_[slot].behind + 1});
  }
}

void Agenda::clear() {
  events_.clear();
  links_.clear();
  free_.clear();
  by_due_.clear();
  by_deadline_.clear();
  ready_routes_.reset();
  std::ranges::fill(buckets_, no_slot);
  indexed_ = 0;
}

void Agenda::unpack(fields::Unpacker& unpacker) {
  clear();
  auto head = std::tie(now_, serial_, bounded_);
  fields::unpack(unpacker, head);
  fields::unpack(unpacker, free_);
  events_.resize(unpacker.number());
  links_.resize(events_.size());
  for (Slot slot = 0; slot < slots(); ++slot) {
    bool is_free = false;
    fields::unpack(unpacker, is_free);
    if (is_free) continue;
    fields::unpack(unpacker, events_[slot]);
    if (fifo_) {
      links_[slot].ahead = static_cast<Slot>(unpacker.number() - 1);
      links_[slot].behind = static_cast<Slot>(unpacker.number() - 1);
    }
    if (is_indexed(slot)) index(slot);
  }
}

std::size_t Agenda::bucket_of(const Event& event) const {
  const std::uint64_t key = event.is_message() ? event.from.index : event.name.key();
  return base::combine(key * base::golden_gamma, event.to.index) & (buckets_.size() - 1);
}

Slot Agenda::find_indexed(const Event& like) const {
  if (buckets_.empty()) return no_slot;
  Slot slot = buckets_[bucket_of(like)];
  for (; slot != no_slot; slot = links_[slot].next) {
    const Event& event = events_[slot];
    if (event.to != like.to || event.is_message() != like.is_message()) continue;
    if (like.is_message() ? event.from == like.from : event.name == like.name) break;
  }
  return slot;
}

bool Agenda::is_indexed(Slot slot) const {
  const Event& event = events_[slot];
  return event.is_timer() || (fifo_ && event.is_message() && links_[slot].behind == no_slot);
}

void Agenda::index(Slot slot) {
  const auto insert = [this](Slot inserted) {
    links_[inserted].next = std::exchange(buckets_[bucket_of(events_[inserted])], inserted);
  };
  // At a quarter full, a lookup seldom meets another event.
  if (++indexed_ * 4 > buckets_.size()) {
    const std::size_t count = std::max<std::size_t>(64, buckets_.size() * 2);
    for (Slot moved : std::exchange(buckets_, std::vector<Slot>(count, no_slot))) {
      while (moved != no_slot) insert(std::exchange(moved, links_[moved].next));
    }
  }
  insert(slot);
}

void Agenda::unindex(Slot slot) {
  Slot* link = &buckets_[bucket_of(events_[slot])];
  while (*link != slot) link = &links_[*link].next;
  *link = links_[slot].next;
  --indexed_;
}

void Agenda::verify() const {
  by_due_.verify();
  by_deadline_.verify();
  std::size_t used = 0;
  std::size_t indexed = 0;
  std::size_t ready = 0;
  for (Slot slot = 0; slot < slots(); ++slot) {
    const Event& event = events_[slot];
    SIMCHECK_ASSERT(by_deadline_.holds(slot) == (bounded_ && is_ready(slot)));
    if (event.kind != Event::Kind::none) ++used;
    if (is_indexed(slot)) {
      ++indexed;
      SIMCHECK_ASSERT(find_indexed(event) == slot);
    }
    if (const Slot next = behind(slot); next != no_slot) {
      SIMCHECK_ASSERT(links_[next].ahead == slot && !is_ready(next));
      SIMCHECK_ASSERT(events_[next].from == event.from && events_[next].to == event.to);
    }
    if (is_ready(slot)) {
      ++ready;
      SIMCHECK_ASSERT(event.kind != Event::Kind::none && by_due_.first_time() <= event.due);
      SIMCHECK_ASSERT(!ready_routes_ || ready_routes_->contains({event.from, event.to, slot}));
    }
  }
  for (const Slot slot : free_) SIMCHECK_ASSERT(events_[slot].kind == Event::Kind::none);
  SIMCHECK_ASSERT(used + free_.size() == slots() && indexed == indexed_);
  SIMCHECK_ASSERT(!ready_routes_ || ready_routes_->size() == ready);
}

}  // namespace simcheck::detail::world
