#include <algorithm>
#include <span>
#include <utility>

#include <simcheck/core/systems/parallel/timetable.hpp>

namespace simcheck::detail::parallel {

std::vector<LetterEnvelope*> Timetable::all() const {
  std::vector<LetterEnvelope*> envelopes;
  envelopes.reserve(size_);
  for (const Key& key : near_) envelopes.push_back(key.envelope);
  for (const Chunk& chunk : chunks_) {
    for (const Key& key : std::span(chunk.keys).first(chunk.size)) {
      envelopes.push_back(key.envelope);
    }
  }
  return envelopes;
}

void Timetable::push_near(Key key) {
  if (size_ == 1) edge_ = key.time;
  near_.push(key);
  // An edge that leapt to a lone letter far ahead would leave all later work to the heap. Waiting
  // for so many pushes pays for the redrawing.
  constexpr std::size_t small_heap = 64;
  if (++near_pushes_ > size_ && near_.size() > std::max(small_heap, size_ / 2)) redraw_edge();
}

void Timetable::redraw_edge() {
  const std::vector<LetterEnvelope*> envelopes = all();
  edge_ = near_.top().time;
  near_.clear();
  near_pushes_ = 0;
  wheel_ = {};
  chunks_.clear();
  spare_ = nullptr;
  for (LetterEnvelope* envelope : envelopes) {
    place({static_cast<std::uint64_t>(envelope->stamp.time.ticks), envelope});
  }
}

void Timetable::refill() {
  while (near_.empty()) {
    unsigned number = 0;
    while (wheel_[number].occupied == 0) ++number;
    Level& level = wheel_[number];
    const auto digit = static_cast<std::uint64_t>(std::countr_zero(level.occupied));
    level.occupied &= level.occupied - 1;
    Chunk* chunk = std::exchange(level.buckets[digit], nullptr);

    // The edge moves to the end of a small bucket, and to the start of a large one.
    const unsigned shift = number * digit_bits;
    edge_ = (((edge_ >> shift) / digits * digits) + digit) << shift;
    if (chunk->next == nullptr && chunk->size <= 8) edge_ += (std::uint64_t{1} << shift) - 1;

    const bool due_soon = chunk->next == nullptr || number <= 2;
    while (chunk != nullptr) {
      for (const Key& key : std::span(chunk->keys).first(chunk->size)) {
        if (due_soon) __builtin_prefetch(key.envelope);
        place(key);
      }
      Chunk* const next = chunk->next;
      chunk->size = 0;
      chunk->next = std::exchange(spare_, chunk);
      chunk = next;
    }
  }
}

inline void Timetable::place(Key key) {
  if (key.time > edge_) {
    file(key);
  } else {
    near_.push(key);
  }
}

Timetable::Chunk* Timetable::new_chunk(Chunk* next) {
  Chunk* const chunk =
      spare_ != nullptr ? std::exchange(spare_, spare_->next) : &chunks_.emplace_back();
  chunk->next = next;
  return chunk;
}

}  // namespace simcheck::detail::parallel
