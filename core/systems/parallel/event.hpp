#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <simcheck/core/kernel/model/step.hpp>
#include <simcheck/core/kernel/run/digest.hpp>
#include <simcheck/core/systems/parallel/pending.hpp>

namespace simcheck {

/// What an event showed to the world.
struct Output {
  Instant time;
  ActorId actor;
  Word label;
  Value value;
};

namespace detail::parallel {

/// Where messages may go, and until when.
struct Bounds {
  std::uint64_t founders = 0;
  Instant horizon;

  /// When a message arrives. Throws std::invalid_argument, naming the sender, if it never could.
  [[nodiscard]] Instant arrival(ActorId sender, Instant now, ActorId receiver, Ticks delay) const {
    const Instant time = now + delay;
    const bool known = receiver.number() < founders || receiver.is_descendant();
    if (delay <= 0 || time == Instant::never() || !known) [[unlikely]] {
      refuse(sender, now, receiver, delay);
    }
    return time;
  }

  [[noreturn]] void refuse(ActorId sender, Instant now, ActorId receiver, Ticks delay) const;
};

/// What an actor has done so far, beside changing its state.
struct ActorProgress {
  std::uint64_t sent = 0;
  run::Chain chain;
};

/// What an event did that cannot be taken back, and so waits until it commits.
struct Notes {
  std::vector<Output> outputs;
  std::vector<std::pair<Word, std::uint64_t>> counts;

  [[nodiscard]] bool empty() const { return outputs.empty() && counts.empty(); }
  void clear() {
    outputs.clear();
    counts.clear();
  }
};

/// The engine's side of an Event. One serves event after event.
template <class U>
struct Effects {
  Bounds limits;
  bool keeps_outputs = false;
  Step* step = nullptr;  // Set if the universe runs as an ordinary model.

  PendingMessages<U> pending;
  std::vector<Message<U>*> messages;  // Written in `pending`, but not yet entered.
  Notes notes;
  std::uint64_t outputs_hash = 0;
  bool changed = false;
  bool retired = false;
};

}  // namespace detail::parallel

/// One actor's receipt of one signal or wake-up, in the universe U.
template <class U>
class Event : private Check {
 public:
  using Actor = typename U::Actor;
  using Signal = typename U::Signal;

  /// The state goes to `former`, if there is one, before it first changes.
  Event(const Check& check, detail::parallel::Effects<U>& effects,
        const detail::parallel::Message<U>& message, Actor& state,
        detail::parallel::ActorProgress& progress, std::optional<Actor>* former)
      : Check(check),
        effects_(&effects),
        message_(&message),
        state_(&state),
        progress_(&progress),
        former_(former) {}

  [[nodiscard]] Instant now() const { return message_->stamp.time; }
  [[nodiscard]] ActorId self() const { return message_->receiver; }
  [[nodiscard]] ActorId sender() const { return message_->stamp.sender; }

  [[nodiscard]] bool is_wakeup() const {
    return message_->purpose == detail::parallel::Purpose::wake;
  }
  /// A default one, for a wake-up.
  [[nodiscard]] const Signal& signal() const { return message_->signal; }

  [[nodiscard]] const Actor& state() const { return *state_; }

  /// The state, to be changed. An event that does not ask for it adds nothing to the history.
  Actor& change() {
    if (!std::exchange(effects_->changed, true) && former_ != nullptr) *former_ = *state_;
    return *state_;
  }

  /// The delay must be positive. A signal to an actor that has retired is dropped.
  void send(ActorId receiver, Ticks delay, Signal signal = {}) {
    post(detail::parallel::Purpose::receive, receiver, delay).signal = std::move(signal);
  }

  /// Gives an actor, often this one, an event without a signal.
  void wake(ActorId receiver, Ticks delay) {
    post(detail::parallel::Purpose::wake, receiver, delay);
  }

  /// The new actor comes to be one tick from now, ahead of any signal to it.
  ActorId create(Actor state) {
    const ActorId child = self().child(progress_->sent);
    post(detail::parallel::Purpose::create, child, 1).newborn =
        std::make_shared<const Actor>(std::move(state));
    return child;
  }

  /// This is the actor's last event.
  void retire() {
    change();
    effects_->retired = true;
  }

  /// Enters the digest and the trace, and is released once the event commits.
  template <class T>
  void output(Word label, const T& value) {
    effects_->outputs_hash = detail::base::combine(effects_->outputs_hash ^ label.key(),
                                                   detail::fields::fingerprint(value));
    if (effects_->step != nullptr) effects_->step->output(label, value);
    if (effects_->keeps_outputs) {
      effects_->notes.outputs.push_back({now(), self(), label, simcheck::to_value(value)});
    }
  }

  /// Adds to one of the run's metrics, once the event commits.
  void count(Word counter, std::uint64_t amount = 1) {
    effects_->notes.counts.emplace_back(counter, amount);
  }

  // A failure counts only once the event commits.
  using Check::always;
  using Check::equal;
  using Check::fail;
  using Check::sometimes;

 private:
  template <class>
  friend class Process;

  detail::parallel::Message<U>& post(detail::parallel::Purpose purpose, ActorId receiver,
                                     Ticks delay) {
    const Instant time = effects_->limits.arrival(self(), now(), receiver, delay);
    detail::parallel::Message<U>& message = effects_->pending.blank();
    effects_->messages.push_back(&message);
    message.stamp = {time, self(), progress_->sent++};
    message.receiver = receiver;
    message.purpose = purpose;
    return message;
  }

  detail::parallel::Effects<U>* effects_;
  const detail::parallel::Message<U>* message_;
  Actor* state_;
  detail::parallel::ActorProgress* progress_;
  std::optional<Actor>* former_;
};

}  // namespace simcheck
