#pragma once

#include <cstdint>

#include <simcheck/core/kernel/base/hash.hpp>

namespace simcheck {

/// A probability. Integers mean the same on every machine; floating point may not.
struct Ratio {
  std::uint64_t numerator = 0;
  std::uint64_t denominator = 1;
};

/// SplitMix64 with our own range mapping, since `std::` distributions differ between libraries.
class Random {
 public:
  constexpr explicit Random(std::uint64_t seed = 0) : state_(seed) {}

  constexpr std::uint64_t next() {
    return detail::base::scramble(state_ += detail::base::golden_gamma);
  }

  /// In [0, bound), with a bias of at most bound / 2^64.
  constexpr std::uint64_t below(std::uint64_t bound) {
    return static_cast<std::uint64_t>((detail::base::Uint128{next()} * bound) >> 64);
  }

  /// In [low, high]. Requires low <= high.
  constexpr std::int64_t between(std::int64_t low, std::int64_t high) {
    const auto base = static_cast<std::uint64_t>(low);
    const std::uint64_t count = static_cast<std::uint64_t>(high) - base + 1;
    return static_cast<std::int64_t>(base + (count == 0 ? next() : below(count)));
  }

  constexpr bool flip(Ratio odds) { return below(odds.denominator) < odds.numerator; }

  /// `Random(state())` goes on where this generator stands.
  [[nodiscard]] constexpr std::uint64_t state() const { return state_; }

 private:
  std::uint64_t state_;
};

}  // namespace simcheck
