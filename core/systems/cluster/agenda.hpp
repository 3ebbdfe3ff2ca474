#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include <simcheck/core/kernel/base/event_queue.hpp>
#include <simcheck/core/kernel/fields/fields.hpp>
#include <simcheck/core/kernel/fields/packer.hpp>

namespace simcheck::detail::cluster {

/// Where an event is kept from when it is added until it is removed.
using Slot = std::uint32_t;
inline constexpr Slot no_slot = std::numeric_limits<Slot>::max();

/// Something that is yet to happen to a node.
struct Pending {
  enum class Kind : std::uint8_t { none, message, timer, end_of_pause };

  Kind kind = Kind::none;
  NodeId from;
  NodeId to;
  Word name;
  Instant earliest;
  Instant deadline;          // It binds in the bounded envelope alone.
  Instant due;               // When it happens unless a search or a record says otherwise.
  std::uint32_t cause = 0;   // The step that added it.
  std::uint32_t serial = 0;  // Counts additions, and so breaks ties.
  SIMCHECK_FIELDS(kind, from, to, name, earliest, deadline, due, cause, serial)

  [[nodiscard]] bool is_message() const { return kind == Kind::message; }
};

/// The messages in flight and the timers that are set. An event is *ready* unless a pause, a cut or
/// its link's order holds it up; the agenda knows which ready event is due first, and which
/// deadline comes first. Every change takes logarithmic time, and allocates only to grow.
class Agenda {
 public:
  explicit Agenda(bool fifo) : fifo_(fifo) {}

  /// The event is not yet ready. On a FIFO link it goes last, or straight after `leader`.
  Slot add(const Pending& event, Slot leader = no_slot);
  /// Returns the message that is now first on its FIFO link, if this one was.
  Slot remove(Slot slot);

  void set_ready(Slot slot, bool ready);
  [[nodiscard]] bool is_ready(Slot slot) const { return by_due_.holds(slot); }
  /// Call this after changing a ready event's times.
  void reorder(Slot slot);

  /// Deadlines cost a second heap, so they are ignored until this is called.
  void watch_deadlines();

  /// Each is `never` if nothing is ready.
  [[nodiscard]] Instant first_due() const { return by_due_.first_time(); }
  [[nodiscard]] Instant first_deadline() const { return by_deadline_.first_time(); }

  /// The ready events, of which number 0 is due first.
  [[nodiscard]] std::size_t ready_count() const { return by_due_.size(); }
  [[nodiscard]] Slot ready(std::size_t number) const { return by_due_.at(number); }

  /// The end of a pause is the timer with no name.
  [[nodiscard]] Slot find_timer(NodeId node, Word name) const;

  /// On a FIFO link, whether other messages must arrive before this one, and how many.
  [[nodiscard]] bool waits_its_turn(Slot slot) const { return entries_[slot].ahead != no_slot; }
  [[nodiscard]] std::uint32_t place_in_line(Slot slot) const;

  /// Every slot below this is either free, with the kind `none`, or holds an event.
  [[nodiscard]] Slot slots() const { return static_cast<Slot>(entries_.size()); }
  Pending& operator[](Slot slot) { return entries_[slot].event; }
  const Pending& operator[](Slot slot) const { return entries_[slot].event; }

  /// The events in an order in which adding them again gives the same agenda.
  [[nodiscard]] std::vector<Slot> in_order() const;

  /// Every event keeps its slot, but none is ready afterwards, and deadlines are not watched.
  void pack(fields::Packer& packer) const;
  void unpack(fields::Unpacker& unpacker);

 private:
  /// A heap of slots that can remove any of them.
  class Timeline {
   public:
    void put(Slot slot, Instant time, std::uint32_t serial);
    void erase(Slot slot);
    void clear();
    [[nodiscard]] bool holds(Slot slot) const {
      return slot < positions_.size() && positions_[slot] != no_slot;
    }
    [[nodiscard]] std::size_t size() const { return heap_.size(); }
    [[nodiscard]] Slot at(std::size_t position) const { return heap_[position].slot; }
    [[nodiscard]] Instant first_time() const {
      return heap_.empty() ? Instant::never() : heap_.top().time;
    }

   private:
    struct Mark {
      Instant time;
      std::uint32_t serial;
      Slot slot;

      /// One wide comparison needs no branch. No time is negative.
      [[nodiscard]] base::Uint128 rank() const {
        return (static_cast<base::Uint128>(time.ticks) << 64) | serial;
      }
      bool operator<(const Mark& other) const { return rank() < other.rank(); }
    };

    [[nodiscard]] auto note_position() {
      return [positions = positions_.data()](const Mark& mark, std::size_t position) {
        positions[mark.slot] = static_cast<std::uint32_t>(position);
      };
    }

    base::EventQueue<Mark> heap_;
    std::vector<std::uint32_t> positions_;  // By slot.
  };

  struct Entry {
    Pending event;
    Slot ahead = no_slot;  // Its neighbours on a FIFO link.
    Slot behind = no_slot;
    Slot next = no_slot;  // In its bucket of the index, or among the free slots.
  };

  // The index finds each timer, and the last message on each FIFO link.
  [[nodiscard]] std::size_t bucket_of(const Pending& event) const;
  [[nodiscard]] Slot find_indexed(const Pending& like) const;
  [[nodiscard]] bool is_indexed(Slot slot) const;
  void index(Slot slot);
  void unindex(Slot slot);
  void join_line(Slot slot, Slot leader);

  std::vector<Entry> entries_;
  std::vector<Slot> buckets_;
  std::size_t indexed_ = 0;
  Slot free_ = no_slot;
  Timeline by_due_;
  Timeline by_deadline_;
  bool fifo_;
  bool watches_deadlines_ = false;
};

}  // namespace simcheck::detail::cluster
