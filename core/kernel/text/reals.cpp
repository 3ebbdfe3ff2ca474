#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include <simcheck/core/kernel/text/reals.hpp>

namespace simcheck::detail::text {
namespace {

constexpr std::uint64_t double_sign = std::uint64_t{1} << 63;
constexpr std::uint64_t double_fraction = (std::uint64_t{1} << 52) - 1;
constexpr std::uint64_t double_exponent = ~(double_sign | double_fraction);
constexpr std::uint64_t quiet_bit = std::uint64_t{1} << 51;
constexpr std::uint32_t float_fraction = (1U << 23) - 1;
constexpr std::uint32_t float_exponent = 0xffU << 23;
constexpr int extra_fraction_bits = 52 - 23;

std::string nan_text(double number) {
  const std::uint64_t fraction = std::bit_cast<std::uint64_t>(number) & double_fraction;
  const std::string_view sign = std::signbit(number) ? "-" : "";
  return fraction == quiet_bit ? fmt::format("{}nan", sign)
                               : fmt::format("{}nan({:#x})", sign, fraction);
}

template <class Number, class... Base>
std::optional<Number> whole_text_as(std::string_view text, Base... base) {
  Number number{};
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number, base...);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return number;
}

std::optional<double> parse_double(std::string_view text) {
  constexpr std::string_view opening = "nan(0x";
  const bool negative = text.starts_with('-');
  const std::string_view rest = text.substr(negative ? 1 : 0);
  if (!rest.starts_with(opening) || !rest.ends_with(')')) return whole_text_as<double>(text);
  const auto fraction = whole_text_as<std::uint64_t>(
      rest.substr(opening.size(), rest.size() - opening.size() - 1), 16);
  if (!fraction || *fraction == 0 || *fraction > double_fraction) return std::nullopt;
  return std::bit_cast<double>((negative ? double_sign : 0) | double_exponent | *fraction);
}

}  // namespace

double widened(float number) {
  if (!std::isnan(number)) return number;
  const std::uint64_t fraction = std::bit_cast<std::uint32_t>(number) & float_fraction;
  return std::bit_cast<double>((std::signbit(number) ? double_sign : 0) | double_exponent |
                               (fraction << extra_fraction_bits));
}

float narrowed(double number) {
  const auto fraction = static_cast<std::uint32_t>(
      (std::bit_cast<std::uint64_t>(number) & double_fraction) >> extra_fraction_bits);
  if (!std::isnan(number) || fraction == 0) return static_cast<float>(number);
  return std::bit_cast<float>((std::signbit(number) ? 1U << 31 : 0U) | float_exponent | fraction);
}

template <class Real>
std::string real_text(Real number) {
  if constexpr (std::same_as<Real, float>) {
    return std::isnan(number) ? nan_text(widened(number)) : fmt::format("{}", number);
  } else if constexpr (std::same_as<Real, double>) {
    return std::isnan(number) ? nan_text(number) : fmt::format("{}", number);
  } else {
    const auto nearest = static_cast<double>(number);
    return std::isnan(number) || nearest == number ? real_text(nearest)
                                                   : fmt::format("{:a}", number);
  }
}

template <class Real>
std::optional<Real> parse_real(std::string_view text) {
  const std::optional<double> number = parse_double(text);
  if constexpr (std::same_as<Real, float>) {
    if (!number) return std::nullopt;
    // Rounding to a double and then to a float can miss the nearest float.
    return std::isnan(*number) ? narrowed(*number)
                               : whole_text_as<float>(text).value_or(narrowed(*number));
  } else if constexpr (std::same_as<Real, double>) {
    return number;
  } else {
    if (number || !(text.starts_with("0x") || text.starts_with("-0x"))) return number;
    const std::string terminated(text);
    char* end = nullptr;
    const long double exact = std::strtold(terminated.c_str(), &end);
    return end == terminated.c_str() + terminated.size() ? std::optional(exact) : std::nullopt;
  }
}

template std::string real_text(float);
template std::string real_text(double);
template std::string real_text(long double);
template std::optional<float> parse_real(std::string_view);
template std::optional<double> parse_real(std::string_view);
template std::optional<long double> parse_real(std::string_view);

}  // namespace simcheck::detail::text
