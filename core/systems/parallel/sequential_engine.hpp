#pragma once

#include <simcheck/core/systems/parallel/population.hpp>

namespace simcheck::detail::parallel {

/// The sequential engine, which defines what a universe means: its events, one by one, in order.
template <class U>
class SequentialEngine {
 public:
  SequentialEngine() = default;

  SequentialEngine(InitialState<U> initial, const UniverseOptions& options)
      : population_(initial, 0, initial.founders.size(), options.keep_history) {
    effects_.limits = initial.limits;
    effects_.keeps_outputs = options.on_output != nullptr;
    for (Message<U>& message : initial.messages) effects_.pending.add(std::move(message));
  }

  /// The message of the next event, or null at the end.
  [[nodiscard]] const Message<U>* next() const {
    return effects_.pending.empty() ? nullptr : &effects_.pending.top();
  }

  /// Runs the next event. Its properties go to `judgement` or, without one, to `effects().step`.
  void advance(const U& universe, model::Judgement* judgement) {
    PendingMessages<U>& pending = effects_.pending;
    Message<U>& message = pending.take();
    LogicalProcess<U>& receiver = population_[message.receiver];
    effects_.notes.clear();
    deliver<U>(universe, message, receiver, effects_, judgement, nullptr);

    population_.count(effects_.notes);
    if (effects_.changed && population_.keeps_history()) {
      population_.record(message.receiver, message.stamp.time, receiver.state);
    }
    population_.forget_if_gone(message.receiver, receiver);
    pending.discard(message);
    for (Message<U>* sent : effects_.messages) {
      if (effects_.step != nullptr && effects_.step->trace() != nullptr) trace_sending(*sent);
      if (sent->stamp.time <= effects_.limits.horizon) {
        pending.enter(*sent);
      } else {
        pending.discard(*sent);
      }
    }
    drop_undeliverable();
  }

  /// Drops the earliest messages for as long as they are to actors that have retired.
  void drop_undeliverable() {
    while (const Message<U>* message = next()) {
      const LogicalProcess<U>& receiver = population_[message->receiver];
      if (takes_effect(*message, receiver)) return;
      population_.forget_if_gone(message->receiver, receiver);
      effects_.pending.discard(effects_.pending.take());
    }
  }

  [[nodiscard]] const Population<U>& population() const { return population_; }
  Population<U>& population() { return population_; }
  [[nodiscard]] const Effects<U>& effects() const { return effects_; }
  Effects<U>& effects() { return effects_; }

  /// What joins the two ends of a signal in a trace.
  static std::uint64_t trace_id(const MessageHeader& message) {
    return base::combine(base::scramble(message.stamp.sender.number()), message.stamp.counter);
  }

 private:
  [[gnu::cold]] void trace_sending(const Message<U>& message) const {
    std::string text = "wake-up";
    if (message.purpose == Purpose::receive) text = show(message.signal);
    if (message.purpose == Purpose::create) text = "new " + show(*message.newborn);
    effects_.step->trace()->send(trace_id(message), message.stamp.sender.word(),
                                 message.receiver.word(), std::move(text));
  }

  Population<U> population_;
  Effects<U> effects_;
};

}  // namespace simcheck::detail::parallel
