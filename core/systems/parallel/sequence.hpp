#pragma once

#include <simcheck/core/systems/parallel/population.hpp>

namespace simcheck::detail::parallel {

/// The sequential engine, which defines what a universe means: its events, one by one, in order.
template <class U>
class Sequence {
 public:
  Sequence() = default;

  Sequence(Origin<U> origin, const UniverseOptions& options)
      : population_(origin, 0, origin.founders.size(), options.keep_history) {
    effects_.limits = origin.limits;
    effects_.keeps_outputs = options.on_output != nullptr;
    for (Letter<U>& letter : origin.letters) effects_.pending.add(std::move(letter));
  }

  /// The letter of the next event, or null at the end.
  [[nodiscard]] const Letter<U>* next() const {
    return effects_.pending.empty() ? nullptr : &effects_.pending.top();
  }

  /// Runs the next event. Its properties go to `judgement` or, without one, to `effects().step`.
  void advance(const U& universe, model::Judgement* judgement) {
    PendingLetters<U>& pending = effects_.pending;
    Letter<U>& letter = pending.take();
    Resident<U>& receiver = population_[letter.receiver];
    effects_.notes.clear();
    deliver<U>(universe, letter, receiver, effects_, judgement, nullptr);

    population_.count(effects_.notes);
    if (effects_.changed && population_.keeps_history()) {
      population_.record(letter.receiver, letter.stamp.time, receiver.state);
    }
    population_.forget_if_gone(letter.receiver, receiver);
    pending.discard(letter);
    for (Letter<U>* sent : effects_.letters) {
      if (effects_.step != nullptr && effects_.step->trace() != nullptr) trace_sending(*sent);
      if (sent->stamp.time <= effects_.limits.horizon) {
        pending.enter(*sent);
      } else {
        pending.discard(*sent);
      }
    }
    drop_dead_letters();
  }

  /// Drops the earliest letters for as long as they are to actors that have retired.
  void drop_dead_letters() {
    while (const Letter<U>* letter = next()) {
      const Resident<U>& receiver = population_[letter->receiver];
      if (takes_effect(*letter, receiver)) return;
      population_.forget_if_gone(letter->receiver, receiver);
      effects_.pending.discard(effects_.pending.take());
    }
  }

  [[nodiscard]] const Population<U>& population() const { return population_; }
  Population<U>& population() { return population_; }
  [[nodiscard]] const Effects<U>& effects() const { return effects_; }
  Effects<U>& effects() { return effects_; }

  /// What joins the two ends of a signal in a trace.
  static std::uint64_t trace_id(const LetterEnvelope& letter) {
    return base::combine(base::scramble(letter.stamp.sender.number()), letter.stamp.counter);
  }

 private:
  [[gnu::cold]] void trace_sending(const Letter<U>& letter) const {
    std::string text = "wake-up";
    if (letter.purpose == Purpose::receive) text = show(letter.signal);
    if (letter.purpose == Purpose::create) text = "new " + show(*letter.newborn);
    effects_.step->trace()->send(trace_id(letter), letter.stamp.sender.word(),
                                 letter.receiver.word(), std::move(text));
  }

  Population<U> population_;
  Effects<U> effects_;
};

}  // namespace simcheck::detail::parallel
