#include <algorithm>

#include <simcheck/core/systems/threads/memory/race_detector.hpp>

namespace simcheck::detail::threads::memory {
namespace {

bool conflict(const Access& left, const Access& right) {
  return (left.bytes & right.bytes) != 0 && (left.writes() || right.writes()) &&
         !(left.is_atomic() && right.is_atomic());
}

/// Whether anything that would race with `earlier` would race with `later` too, given that the
/// first happens before the second.
bool covers(const Access& later, const Access& earlier) {
  return (earlier.bytes & ~later.bytes) == 0 && (later.writes() || !earlier.writes()) &&
         (!later.is_atomic() || earlier.is_atomic());
}

}  // namespace

RaceDetector::Cell* RaceDetector::cell_of(Address word, bool create) {
  const std::uint64_t key = (word / page_size) + 1;
  if (!create && page_indices_.find(key) == nullptr) return nullptr;
  std::uint32_t& page = page_indices_[key];
  if (page == 0) {
    constexpr std::size_t usual_pages = 16;
    pages_.reserve(usual_pages);
    cells_.reserve(4 * usual_pages);
    pages_.emplace_back();
    page = static_cast<std::uint32_t>(pages_.size());
  }
  std::uint32_t& cell = pages_[page - 1][(word % page_size) / word_size];
  if (cell == 0) {
    if (!create) return nullptr;
    cells_.emplace_back();
    cell = static_cast<std::uint32_t>(cells_.size());
  }
  return &cells_[cell - 1];
}

/// Returns `rival`, filled in, if the access races with one in the cell.
const Access* RaceDetector::note_in(Cell& cell, const Access& access, const VectorClock& clock,
                                    Access& rival) {
  const Access* found = nullptr;
  Access* place = nullptr;
  for (Access& earlier : cell) {
    if (earlier.bytes != 0) {
      if (earlier.epoch > clock[earlier.thread]) {
        if (found == nullptr && conflict(earlier, access)) found = &(rival = earlier);
      } else if (covers(access, earlier)) {
        earlier.bytes = 0;
      }
    }
    if (earlier.bytes == 0) place = &earlier;
  }
  if (place == nullptr) {
    // A write can race with more than a read can, so the oldest read makes room.
    place = &*std::ranges::min_element(cell, {}, [](const Access& earlier) {
      return std::pair(earlier.writes() && !earlier.is_atomic(), earlier.step);
    });
  }
  *place = access;
  return found;
}

const RaceDetector::Race* RaceDetector::note(Address address, std::size_t size, Access access,
                                             const VectorClock& clock) {
  const Race* found = nullptr;
  const Address end = address + size;
  for (Address word = address & ~(word_size - 1); word < end; word += word_size) {
    // A freed word that no one has used needs no cell, since the heap knows that it is freed.
    Cell* const cell = cell_of(word, access.kind != Access::free);
    if (cell == nullptr) continue;
    const Address first = std::max(address, word);
    const std::size_t count = std::min(end, word + word_size) - first;
    access.bytes = static_cast<std::uint8_t>(((1U << count) - 1) << (first - word));
    Access rival;
    if (note_in(*cell, access, clock, rival) != nullptr && found == nullptr) {
      found = &(race_ = {first, rival, access});
    }
  }
  return found;
}

void RaceDetector::forget(Address address, std::size_t size) {
  for (Address word = address & ~(word_size - 1); word < address + size; word += word_size) {
    if (Cell* cell = cell_of(word, false)) *cell = {};
  }
}

}  // namespace simcheck::detail::threads::memory
