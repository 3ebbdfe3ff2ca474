#pragma once

#include <concepts>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <simcheck/core/kernel/model/model.hpp>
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
struct LogicalProcess {
  std::optional<typename U::Actor> state;  // Empty before its creation, and once it has retired.
  ActorProgress progress;
};

/// A universe at time 0.
template <class U>
struct InitialState {
  std::vector<LogicalProcess<U>> founders;
  std::vector<Message<U>> messages;
  Bounds limits;
};

}  // namespace detail::parallel

/// Where the universe U begins. What it sends to an actor counts as sent by that actor, at time 0.
template <class U>
class Genesis : private Check {
 public:
  Genesis(const Check& check, detail::parallel::InitialState<U>& initial)
      : Check(check), initial_(&initial) {}

  /// The first is `ActorId(0)`, the second `ActorId(1)`, and so on.
  ActorId create(typename U::Actor state) {
    initial_->founders.push_back({std::move(state), {}});
    return ActorId(initial_->limits.founders++);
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
    const detail::parallel::Bounds& limits = initial_->limits;
    if (receiver.is_descendant()) limits.refuse({}, {}, receiver, delay);
    const Instant time = limits.arrival({}, {}, receiver, delay);
    const std::uint64_t counter = initial_->founders[receiver.number()].progress.sent++;
    if (time > limits.horizon) return;
    initial_->messages.push_back(
        {{{time, receiver, counter}, receiver, 0, purpose}, std::move(signal), nullptr});
  }

  detail::parallel::InitialState<U>* initial_;
};

namespace detail::parallel {

/// The optional members that a universe has. One that would never be called is a compile error.
template <class U>
std::vector<std::string> hooks_of() {
  using model::Call;
  namespace hook = model::hook;
  using Finish = Call<hook::finish, const Census<U>&, Check&>;
  static_assert(Finish::template reaches<const U> || !Finish::template reaches<U>,
                "simcheck: the member `finish` of a universe must be const");
  return model::checked_hooks<U, Call<hook::validate, const model::PlanOf<U>&>, Finish>();
}

template <class U>
InitialState<U> initial_state_of(const U& universe, const Check& check) {
  static_assert(std::semiregular<typename U::Actor> && std::semiregular<typename U::Signal>,
                "simcheck: a universe's Actor and Signal must be copyable and have default values");
  static_cast<void>(&hooks_of<U>);  // Checks them even if the universe is never registered.
  InitialState<U> initial;
  initial.limits.horizon = universe.horizon();
  Genesis<U> genesis(check, initial);
  universe.start(genesis);
  return initial;
}

/// Whether a message is an event. One to an actor that has retired is not.
template <class U>
bool takes_effect(const Message<U>& message, const LogicalProcess<U>& receiver) {
  return receiver.state.has_value() || message.purpose == Purpose::create;
}

/// One event, the same in every engine. What it did is left in `effects`, and in `judgement`, which
/// is null if an exception should pass. Requires `takes_effect`.
template <class U>
void deliver(const U& universe, const Message<U>& message, LogicalProcess<U>& receiver,
             Effects<U>& effects, model::Judgement* judgement,
             std::optional<typename U::Actor>* former) {
  effects.messages.clear();
  effects.outputs_hash = 0;
  effects.changed = effects.retired = false;
  Check check = judgement != nullptr ? Check(*judgement) : Check(*effects.step);

  if (message.purpose != Purpose::create) [[likely]] {
    Event<U> event(check, effects, message, *receiver.state, receiver.progress, former);
    try {
      universe.receive(event);
    } catch (...) {
      if (judgement == nullptr) throw;
      judgement->fail(model::current_exception_failure());
    }
    if (effects.retired) receiver.state.reset();
  } else if (receiver.state) {
    check.fail("distinct-actors", "two live actors are both " + message.receiver.word().text());
  } else {
    if (former != nullptr) former->reset();
    receiver.state = *message.newborn;
    effects.changed = true;
  }
  receiver.progress.chain.extend(
      run::step_hash(message.action().key(), message.stamp.time.ticks, 0, effects.outputs_hash));
}

}  // namespace detail::parallel
}  // namespace simcheck
