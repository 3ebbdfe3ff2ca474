#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include <simcheck/core/systems/parallel/timetable.hpp>

namespace simcheck::detail::parallel {

/// Letters that wait to be delivered, the earliest first. A letter is never moved: it is written,
/// waits and is read in one place, which lasts until it is discarded.
template <class U>
class PendingLetters {
 public:
  [[nodiscard]] bool empty() const { return timetable_->empty(); }
  [[nodiscard]] std::size_t size() const { return timetable_->size(); }
  [[nodiscard]] const Letter<U>& top() const { return letter_in(timetable_->top()); }

  /// A place for a letter, with no contents. It does not wait until it is entered.
  Letter<U>& blank() {
    if (free_.empty()) [[unlikely]] {
      return letters_.emplace_back();
    }
    Letter<U>& letter = *free_.back();
    free_.pop_back();
    return letter;
  }

  /// For a letter from `blank` or `take`.
  void enter(Letter<U>& letter) { timetable_->push(&letter); }

  /// For a letter from elsewhere.
  void add(Letter<U>&& letter) { enter(blank() = std::move(letter)); }

  /// The earliest, to be entered again or discarded.
  Letter<U>& take() { return letter_in(timetable_->pop()); }

  void discard(Letter<U>& letter) {
    letter.signal = {};
    letter.newborn.reset();
    free_.push_back(&letter);
  }

  [[nodiscard]] std::vector<Letter<U>> in_order() const {
    std::vector<LetterEnvelope*> envelopes = timetable_->all();
    std::ranges::sort(envelopes, [](auto* left, auto* right) { return left->precedes(*right); });
    std::vector<Letter<U>> letters;
    letters.reserve(size());
    for (LetterEnvelope* envelope : envelopes) letters.push_back(letter_in(envelope));
    return letters;
  }

 private:
  static Letter<U>& letter_in(LetterEnvelope* envelope) {
    return *static_cast<Letter<U>*>(envelope);
  }

  std::unique_ptr<Timetable> timetable_ = std::make_unique<Timetable>();
  std::deque<Letter<U>> letters_;
  std::vector<Letter<U>*> free_;
};

}  // namespace simcheck::detail::parallel
