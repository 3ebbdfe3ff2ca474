#pragma once

#include <concepts>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <simcheck/core/systems/parallel/event.hpp>

// A universe is a set of actors that interact by signals alone. It is a class with these members:
//
//     struct Actor;     an actor's state: copyable, with a field list; a variant for several kinds
//     struct Signal;    likewise
//     Instant horizon() const;             nothing happens after it
//     void start(Genesis<U>&) const;       creates the founders, and gives them something to do
//     void receive(Event<U>&) const;       one event
//
// and any of these:
//
//     Plan, Bug, validate                  as in any model
//     void finish(const Census<U>&, Check&) const;    properties of the final states
//
// `receive` runs on several threads at once, and for events that are later undone. It must touch
// nothing but the event and what never changes.
namespace simcheck {

/// The actors that have not retired.
template <class U>
using Census = std::map<ActorId, typename U::Actor>;

namespace detail::parallel {

template <class U>
struct Resident {
  std::optional<typename U::Actor> state;  // Empty before its creation, and once it has retired.
  ActorProgress progress;
};

/// A universe at time 0.
template <class U>
struct Origin {
  std::vector<Resident<U>> founders;
  std::vector<Letter<U>> letters;
  Bounds limits;
};

}  // namespace detail::parallel

/// Where the universe U begins. What it sends to an actor counts as sent by that actor, at time 0.
template <class U>
class Genesis : private Check {
 public:
  Genesis(const Check& check, detail::parallel::Origin<U>& origin)
      : Check(check), origin_(&origin) {}

  /// The first is `ActorId(0)`, the second `ActorId(1)`, and so on.
  ActorId create(typename U::Actor state) {
    origin_->founders.push_back({std::move(state), {}});
    return ActorId(origin_->limits.founders++);
  }

  void send(ActorId receiver, Ticks delay, typename U::Signal signal = {}) {
    post(detail::parallel::Purpose::receive, receiver, delay, std::move(signal));
  }

  void wake(ActorId receiver, Ticks delay) {
    post(detail::parallel::Purpose::wake, receiver, delay, {});
  }

  using Check::declare;

 private:
  void post(detail::parallel::Purpose purpose, ActorId receiver, Ticks delay,
            typename U::Signal signal) {
    const detail::parallel::Bounds& limits = origin_->limits;
    if (receiver.is_descendant()) limits.refuse({}, {}, receiver, delay);
    const Instant time = limits.arrival({}, {}, receiver, delay);
    const std::uint64_t counter = origin_->founders[receiver.number()].progress.sent++;
    if (time > limits.horizon) return;
    origin_->letters.push_back(
        {{{time, receiver, counter}, receiver, 0, purpose}, std::move(signal), nullptr});
  }

  detail::parallel::Origin<U>* origin_;
};

namespace detail::parallel {

template <class U>
Origin<U> origin_of(const U& universe, const Check& check) {
  static_assert(std::semiregular<typename U::Actor> && std::semiregular<typename U::Signal>,
                "simcheck: a universe's Actor and Signal must be copyable and have default values");
  Origin<U> origin;
  origin.limits.horizon = universe.horizon();
  Genesis<U> genesis(check, origin);
  universe.start(genesis);
  return origin;
}

/// Whether a letter is an event. One to an actor that has retired is not.
template <class U>
bool takes_effect(const Letter<U>& letter, const Resident<U>& receiver) {
  return receiver.state.has_value() || letter.purpose == Purpose::create;
}

/// One event, the same in every engine. What it did is left in `effects`, and in `judgement`, which
/// is null if an exception should pass. Requires `takes_effect`.
template <class U>
void deliver(const U& universe, const Letter<U>& letter, Resident<U>& receiver, Effects<U>& effects,
             model::Judgement* judgement, std::optional<typename U::Actor>* former) {
  effects.letters.clear();
  effects.outputs_hash = 0;
  effects.changed = effects.retired = false;
  Check check = judgement != nullptr ? Check(*judgement) : Check(*effects.step);

  if (letter.purpose != Purpose::create) [[likely]] {
    Event<U> event(check, effects, letter, *receiver.state, receiver.progress, former);
    try {
      universe.receive(event);
    } catch (...) {
      if (judgement == nullptr) throw;
      judgement->fail(model::current_exception_failure());
    }
    if (effects.retired) receiver.state.reset();
  } else if (receiver.state) {
    check.fail("distinct-actors", "two live actors are both " + letter.receiver.word().text());
  } else {
    if (former != nullptr) former->reset();
    receiver.state = *letter.newborn;
    effects.changed = true;
  }
  receiver.progress.chain.extend(
      run::step_hash(letter.action().key(), letter.stamp.time.ticks, 0, effects.outputs_hash));
}

}  // namespace detail::parallel
}  // namespace simcheck
