#pragma once

#include <cmath>
#include <cstdint>

namespace simcheck::detail::shrink::gate {

/// A finite, positive real as people write it: `digits` times ten to the `exponent`.
struct Decimal {
  /// With the fewest digits that read back as the number.
  static Decimal of(double number);

  [[nodiscard]] unsigned length() const;

  /// The power of ten of the first digit.
  [[nodiscard]] int magnitude() const { return exponent + static_cast<int>(length()) - 1; }

  /// The nearest double, or 0 or infinity if it is out of range.
  [[nodiscard]] double value() const;

  std::uint64_t digits = 0;
  int exponent = 0;
};

/// Whether it is a whole number of those among which no whole number is missing.
inline bool is_small_whole(double number) {
  return std::abs(number) <= 0x1p53 && number == std::trunc(number);
}

}  // namespace simcheck::detail::shrink::gate
