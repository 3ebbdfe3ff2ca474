#include <array>
#include <charconv>
#include <limits>
#include <string>
#include <string_view>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/shrink/gate/decimal.hpp>

namespace simcheck::detail::shrink::gate {

Decimal Decimal::of(double number) {
  SIMCHECK_ASSERT(std::isfinite(number) && number > 0);
  std::array<char, 32> buffer{};
  const char* const end = std::to_chars(buffer.data(), buffer.data() + buffer.size(), number,
                                        std::chars_format::scientific)
                              .ptr;
  const std::string_view text(buffer.data(), end - buffer.data());  // As in 1.25e-07.
  const std::size_t letter = text.find('e');
  Decimal decimal;
  for (const char digit : text.substr(0, letter)) {
    if (digit != '.') decimal.digits = (decimal.digits * 10) + (digit - '0');
  }
  const int power = text::parse_number<int>(text.substr(letter + 2)).value();
  decimal.exponent = (text[letter + 1] == '-' ? -power : power) - decimal.magnitude();
  return decimal;
}

unsigned Decimal::length() const { return static_cast<unsigned>(std::to_string(digits).size()); }

double Decimal::value() const {
  return text::parse_number<double>(std::to_string(digits) + 'e' + std::to_string(exponent))
      .value_or(exponent > 0 ? std::numeric_limits<double>::infinity() : 0);
}

}  // namespace simcheck::detail::shrink::gate
