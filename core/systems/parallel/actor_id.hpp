#pragma once

#include <algorithm>
#include <compare>
#include <concepts>
#include <cstdint>

#include <simcheck/core/kernel/base/word.hpp>
#include <simcheck/core/kernel/text/value.hpp>

namespace simcheck {

/// An actor of a universe. The founders, which `start` creates, are `a0`, `a1` and so on. Any later
/// actor's number is a hash of its creator's and of how much that had sent, so it is the same on
/// any number of threads.
class ActorId {
 public:
  /// No actor.
  constexpr ActorId() = default;

  /// A founder.
  template <std::integral T>
  constexpr explicit ActorId(T number)
      : number_(std::min(static_cast<std::uint64_t>(number), nobody)) {}

  [[nodiscard]] constexpr std::uint64_t number() const { return number_; }
  [[nodiscard]] constexpr Word word() const { return {"a", number_}; }

  friend constexpr auto operator<=>(ActorId, ActorId) = default;

  // For the engine and for field lists.

  [[nodiscard]] constexpr bool is_nobody() const { return number_ == nobody; }
  [[nodiscard]] constexpr bool is_descendant() const { return number_ > nobody; }

  [[nodiscard]] constexpr ActorId child(std::uint64_t counter) const {
    ActorId child;
    const std::uint64_t hash =
        detail::base::scramble(detail::base::combine(detail::base::scramble(number_), counter));
    child.number_ = (hash >> 2) + nobody + 1;
    return child;
  }

  [[nodiscard]] Value to_value() const;
  void from_value(const Value& value);
  void identify(auto& sink) const { sink.word(number_); }

 private:
  static constexpr std::uint64_t nobody = (std::uint64_t{1} << 62) - 1;

  std::uint64_t number_ = nobody;
};

}  // namespace simcheck
