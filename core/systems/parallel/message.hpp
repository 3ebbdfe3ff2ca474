#pragma once

#include <compare>
#include <cstdint>
#include <memory>

#include <simcheck/core/kernel/fields/fields.hpp>
#include <simcheck/core/kernel/model/action.hpp>
#include <simcheck/core/systems/parallel/actor_id.hpp>

namespace simcheck::detail::parallel {

/// An event's place in the total order.
struct Stamp {
  Instant time;
  ActorId sender{0};
  std::uint64_t counter = 0;  // How many messages the sender had sent before.

  static constexpr Stamp never() { return {Instant::never()}; }

  /// The least stamp that is later than this one.
  [[nodiscard]] constexpr Stamp successor() const { return {time, sender, counter + 1}; }

  friend constexpr auto operator<=>(const Stamp&, const Stamp&) = default;

  SIMCHECK_FIELDS(time, sender, counter)
};

enum class Purpose : std::uint8_t { cancel, receive, wake, create };

/// What a message has whatever its contents.
struct MessageHeader {
  Stamp stamp;
  ActorId receiver;
  /// After a rollback a sender uses its stamps again, but never a serial number. A cancellation has
  /// both the stamp and the serial number of the message that it cancels.
  std::uint64_t serial = 0;
  Purpose purpose = Purpose::receive;

  /// A cancellation comes just before its message, if the two are waiting together.
  [[nodiscard]] bool precedes(const MessageHeader& other) const;

  [[nodiscard]] bool cancels(const MessageHeader& other) const {
    return purpose == Purpose::cancel && stamp == other.stamp && serial == other.serial;
  }

  /// The step that delivers it.
  [[nodiscard]] constexpr Action action() const {
    constexpr std::array<Word, 4> verbs = {"cancel", "receive", "wake", "create"};
    return Action(verbs[static_cast<std::size_t>(purpose)], receiver.word(), stamp.sender.word());
  }
};

/// Whatever travels between the actors of the universe U: a signal, a wake-up, a new actor's first
/// state, or the cancellation of one of those.
template <class U>
struct Message : MessageHeader {
  [[no_unique_address]] typename U::Signal signal{};
  std::shared_ptr<const typename U::Actor> newborn;

  SIMCHECK_FIELDS(stamp, receiver, purpose, signal, newborn)
};

}  // namespace simcheck::detail::parallel
