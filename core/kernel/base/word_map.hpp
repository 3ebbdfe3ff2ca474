#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <simcheck/core/kernel/base/harness_scope.hpp>
#include <simcheck/core/kernel/fields/fields.hpp>

namespace simcheck::detail::base {

/// A map from words that is cheap enough to use at every step. It iterates in insertion order.
template <class T>
class WordMap {
 public:
  struct Entry {
    Word word;
    T value;

    SIMCHECK_FIELDS(word, value)
  };
  using key_type = Word;
  using value_type = Entry;

  T& operator[](Word word) {
    const std::uint32_t position = position_of(word);
    return position != 0 ? entries_[position - 1].value : append(word);
  }

  void insert(const Entry& entry) { (*this)[entry.word] = entry.value; }

  [[nodiscard]] const T* find(Word word) const {
    const std::uint32_t position = position_of(word);
    return position != 0 ? &entries_[position - 1].value : nullptr;
  }

  [[nodiscard]] auto begin() const { return entries_.begin(); }
  [[nodiscard]] auto end() const { return entries_.end(); }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] bool empty() const { return entries_.empty(); }

  /// Takes time for the entries alone, however large the map once was.
  void clear() {
    // Newest first, since the search for an entry passes over older ones alone.
    for (; !entries_.empty(); entries_.pop_back()) slots_[slot_of(entries_.back().word)] = {};
  }

 private:
  struct Slot {
    std::uint64_t key = 0;
    std::uint32_t position = 0;  // From 1; 0 is free.
  };

  /// A map that stays empty allocates nothing, so it has no slots to look in.
  [[nodiscard]] std::uint32_t position_of(Word word) const {
    return slots_.empty() ? 0 : slots_[slot_of(word)].position;
  }

  [[nodiscard]] std::size_t slot_of(Word word) const {
    std::size_t slot = ((word.key() * golden_gamma) >> 32) & mask_;
    while (slots_[slot].key != word.key() && slots_[slot].position != 0) slot = (slot + 1) & mask_;
    return slot;
  }

  [[gnu::noinline]] T& append(Word word) {
    const HarnessScope scope;
    if (entries_.size() * 2 >= slots_.size()) {
      slots_.assign(slots_.empty() ? 16 : slots_.size() * 2, {});
      mask_ = slots_.size() - 1;
      std::uint32_t position = 0;
      for (const Entry& entry : entries_)
        slots_[slot_of(entry.word)] = {entry.word.key(), ++position};
    }
    entries_.push_back({word, T{}});
    slots_[slot_of(word)] = {word.key(), static_cast<std::uint32_t>(entries_.size())};
    return entries_.back().value;
  }

  std::vector<Entry> entries_;
  std::vector<Slot> slots_;
  std::size_t mask_ = 0;
};

}  // namespace simcheck::detail::base
