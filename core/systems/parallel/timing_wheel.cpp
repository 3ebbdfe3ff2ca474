#include <algorithm>
#include <span>
#include <utility>

#include <simcheck/core/systems/parallel/timing_wheel.hpp>

namespace simcheck::detail::parallel {

std::vector<MessageHeader*> TimingWheel::all() const {
  std::vector<MessageHeader*> headers;
  headers.reserve(size_);
  for (const Key& key : near_) headers.push_back(key.header);
  for (const Chunk& chunk : chunks_) {
    for (const Key& key : std::span(chunk.keys).first(chunk.size)) {
      headers.push_back(key.header);
    }
  }
  return headers;
}

void TimingWheel::verify() const {
  SIMCHECK_ASSERT(near_.empty() == empty());
  for (const Key& key : near_) SIMCHECK_ASSERT(key.time <= edge_);
  std::size_t count = near_.size();
  for (const Level& level : wheel_) {
    for (std::size_t digit = 0; digit < digits; ++digit) {
      const Chunk* chunk = level.buckets[digit];
      SIMCHECK_ASSERT((chunk != nullptr) == (((level.occupied >> digit) & 1) != 0));
      for (; chunk != nullptr; chunk = chunk->next) {
        for (const Key& key : std::span(chunk->keys).first(chunk->size)) {
          SIMCHECK_ASSERT(key.time > edge_);
        }
        count += chunk->size;
      }
    }
  }
  SIMCHECK_ASSERT(count == size_);
}

void TimingWheel::push_near(Key key) {
  if (size_ == 1) edge_ = key.time;
  near_.push(key);
  // An edge that leapt to a lone message far ahead would leave all later work to the heap. Waiting
  // for so many pushes pays for the redrawing.
  constexpr std::size_t small_heap = 64;
  if (++near_pushes_ > size_ && near_.size() > std::max(small_heap, size_ / 2)) redraw_edge();
}

void TimingWheel::redraw_edge() {
  const std::vector<MessageHeader*> headers = all();
  edge_ = near_.top().time;
  near_.clear();
  near_pushes_ = 0;
  wheel_ = {};
  chunks_.clear();
  spare_ = nullptr;
  for (MessageHeader* header : headers) {
    place({static_cast<std::uint64_t>(header->stamp.time.ticks), header});
  }
}

void TimingWheel::refill() {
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
        if (due_soon) __builtin_prefetch(key.header);
        place(key);
      }
      Chunk* const next = chunk->next;
      chunk->size = 0;
      chunk->next = std::exchange(spare_, chunk);
      chunk = next;
    }
  }
}

inline void TimingWheel::place(Key key) {
  if (key.time > edge_) {
    file(key);
  } else {
    near_.push(key);
  }
}

TimingWheel::Chunk* TimingWheel::new_chunk(Chunk* next) {
  Chunk* const chunk =
      spare_ != nullptr ? std::exchange(spare_, spare_->next) : &chunks_.emplace_back();
  chunk->next = next;
  return chunk;
}

}  // namespace simcheck::detail::parallel
