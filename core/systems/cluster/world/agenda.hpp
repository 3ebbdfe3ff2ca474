#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include <simcheck/core/kernel/fields/packer.hpp>
#include <simcheck/core/systems/cluster/world/timeline.hpp>

namespace simcheck::detail::world {

/// The true time, and all events that are yet to happen.
///
/// An event is *ready* unless a pause, a cut or its link's order holds it up; whoever owns its kind
/// decides that, and calls `set_ready`. The agenda knows which ready event is due first, and which
/// deadline comes first. It allocates only to grow.
class Agenda {
 public:
  Agenda(bool fifo, bool bounded) : fifo_(fifo), bounded_(bounded) {}

  [[nodiscard]] Instant now() const { return now_; }
  void set_now(Instant now) { now_ = now; }

  /// The serial of the latest event.
  [[nodiscard]] std::uint32_t serial() const { return serial_; }
  void set_serial(std::uint32_t serial) { serial_ = serial; }

  /// Whether deadlines bind. After a change, `set_ready` must be called again for every event.
  [[nodiscard]] bool is_bounded() const { return bounded_; }
  void set_bounded(bool bounded) { bounded_ = bounded; }

  /// The event is not yet ready. On a FIFO link it goes last, or straight after `leader`.
  Slot add(const Event& event, Slot leader = no_slot);
  /// Returns the message that is now first on its FIFO link, if this one was.
  Slot remove(Slot slot);
  void clear();

  /// Call this after changing an event's times, too. An event that was held up past its deadline is
  /// due at once.
  void set_ready(Slot slot, bool ready);
  [[nodiscard]] bool is_ready(Slot slot) const { return by_due_.holds(slot); }
  /// Whether the event can come next, without making another miss its deadline.
  [[nodiscard]] bool is_enabled(Slot slot) const {
    return is_ready(slot) && events_[slot].earliest <= first_deadline();
  }
  /// Makes an event due later, but no later than a deadline that binds. That changes only which
  /// event a search takes next, and not which are enabled.
  void postpone(Slot slot, Instant due);

  [[nodiscard]] bool has_ready() const { return !by_due_.empty(); }
  /// The ready event that is due first. There must be one.
  [[nodiscard]] Slot first() const { return by_due_.first(); }
  /// Each is `never` if nothing is ready.
  [[nodiscard]] Instant first_due() const { return std::max(now_, by_due_.first_time()); }
  [[nodiscard]] Instant first_deadline() const { return by_deadline_.first_time(); }

  /// `no_slot` if it is not set.
  [[nodiscard]] Slot find_timer(NodeId node, Word name) const;
  /// The ready events from one node to another, or to itself. They last until the next call.
  [[nodiscard]] const std::vector<Slot>& ready_between(NodeId from, NodeId to) const;

  /// On a FIFO link, whether another message must arrive before this one, and which follows it.
  [[nodiscard]] bool waits_its_turn(Slot slot) const {
    return fifo_ && links_[slot].ahead != no_slot;
  }
  [[nodiscard]] Slot behind(Slot slot) const { return fifo_ ? links_[slot].behind : no_slot; }

  /// Every slot below this is either free, with the kind `none`, or holds an event.
  [[nodiscard]] Slot slots() const { return static_cast<Slot>(events_.size()); }
  Event& operator[](Slot slot) { return events_[slot]; }
  const Event& operator[](Slot slot) const { return events_[slot]; }

  /// The events in an order in which adding them again gives the same agenda.
  [[nodiscard]] std::vector<Slot> in_order() const;

  /// Every event keeps its slot, but none is ready afterwards.
  void pack(fields::Packer& packer) const;
  void unpack(fields::Unpacker& unpacker);

  void verify() const;

 private:
  struct Links {
    Slot ahead = no_slot;  // Its neighbours on a FIFO link.
    Slot behind = no_slot;
    Slot next = no_slot;  // In its bucket of the index.
  };

  /// A sender, a receiver and a slot.
  using Route = std::tuple<NodeId, NodeId, Slot>;

  // The index is a hash table that finds each timer, and the last message on each FIFO link.
  [[nodiscard]] std::size_t bucket_of(const Event& event) const;
  [[nodiscard]] Slot find_indexed(const Event& like) const;
  [[nodiscard]] bool is_indexed(Slot slot) const;
  void index(Slot slot);
  void unindex(Slot slot);
  void join_line(Slot slot, Slot leader);
  Slot leave_line(Slot slot);
  void grow();
  void note_route(Slot slot, bool ready);

  Instant now_;
  std::uint32_t serial_ = 0;
  bool fifo_;
  bool bounded_;

  std::vector<Event> events_;  // By slot.
  std::vector<Links> links_;   // By slot.
  std::vector<Slot> free_;
  std::vector<Slot> buckets_;
  std::size_t indexed_ = 0;
  Timeline by_due_;
  Timeline by_deadline_;

  // Only a run that is recorded or replayed looks events up by their route, so this index is built
  // when a large agenda is first asked.
  mutable std::optional<std::set<Route>> ready_routes_;
  mutable std::vector<Slot> found_;
};

}  // namespace simcheck::detail::world
