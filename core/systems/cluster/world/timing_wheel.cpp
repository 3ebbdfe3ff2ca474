#include <algorithm>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/cluster/world/timing_wheel.hpp>

namespace simcheck::detail::world {

[[gnu::noinline]] void TimingWheel::grow(Slot slot) {
  entries_.resize((std::size_t{slot} * 2) + 32);
  heads_.resize(bucket_count);
  heap_.reserve(entries_.size());
}

void TimingWheel::push_on_heap(Slot slot) const {
  Entry& entry = entries_[slot];
  entry.place = in_heap;
  heap_.push({entry.time, entry.serial, slot}, note_position());
}

[[gnu::noinline, gnu::flatten]] void TimingWheel::take_out(const Entry& entry) {
  if (entry.place == in_heap) {
    heap_.remove(entry.previous, note_position());
    return;
  }
  if (entry.next != no_slot) entries_[entry.next].previous = entry.previous;
  if (entry.previous != no_slot) {
    entries_[entry.previous].next = entry.next;
  } else if (entry.next != no_slot) {
    heads_[entry.place] = entry.next;
  } else {
    mark_empty(entry.place);
  }
}

void TimingWheel::mark_empty(std::uint32_t bucket) const {
  std::uint64_t& word = occupied_[bucket / 64];
  word &= ~(std::uint64_t{1} << (bucket % 64));
  occupied_words_ &= ~(static_cast<std::uint32_t>(word == 0) << (bucket / 64));
}

/// Any time within the earliest bucket will do as the new edge: it differs from the old one only in
/// bytes that do not decide the place of a later bucket's slots.
[[gnu::noinline, gnu::flatten]] void TimingWheel::advance_edge() const {
  // So few fill two levels of the heap, and spread over a lower level most would be alone.
  constexpr std::size_t most_to_sort = 8;

  SIMCHECK_ASSERT(occupied_words_ != 0);
  const int word = std::countr_zero(occupied_words_);
  const auto bucket = static_cast<std::uint32_t>((word * 64) + std::countr_zero(occupied_[word]));
  const Slot head = heads_[bucket];
  mark_empty(bucket);

  edge_ = entries_[head].time;
  if (bucket >= digits) {  // On the lowest level, a bucket holds one time only.
    std::size_t count = 0;
    Ticks latest = edge_;
    Slot slot = head;
    for (; slot != no_slot && count < most_to_sort; slot = entries_[slot].next, ++count) {
      latest = std::max(latest, entries_[slot].time);
    }
    const Ticks span = Ticks{1} << (bucket / digits * digit_bits);
    edge_ = slot == no_slot ? latest : edge_ & -span;
  }
  for (Slot slot = head; slot != no_slot;) {
    const Slot next = entries_[slot].next;
    place(slot);
    slot = next;
  }
}

void TimingWheel::verify() const {
  std::size_t count = heap_.size();
  for (std::size_t position = 0; position < heap_.size(); ++position) {
    const Entry& entry = entries_[heap_[position].slot];
    SIMCHECK_ASSERT(entry.place == in_heap && entry.previous == position);
    SIMCHECK_ASSERT(entry.time == heap_[position].time && entry.time <= edge_);
  }
  for (std::uint32_t word = 0; word < occupied_.size(); ++word) {
    SIMCHECK_ASSERT((occupied_[word] != 0) == (((occupied_words_ >> word) & 1) != 0));
    for (std::uint64_t bits = occupied_[word]; bits != 0; bits &= bits - 1) {
      const std::uint32_t bucket = (word * 64) + static_cast<std::uint32_t>(std::countr_zero(bits));
      Slot previous = no_slot;
      for (Slot slot = heads_[bucket]; slot != no_slot; slot = entries_[slot].next, ++count) {
        const Entry& entry = entries_[slot];
        SIMCHECK_ASSERT(entry.place == bucket && entry.previous == previous);
        SIMCHECK_ASSERT(entry.time > edge_ && bucket_of(entry.time) == bucket);
        previous = slot;
      }
    }
  }
  SIMCHECK_ASSERT(count == size_);
}

}  // namespace simcheck::detail::world
