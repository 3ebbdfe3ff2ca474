#pragma once

#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <simcheck/core/kernel/base/hash.hpp>
#include <simcheck/core/kernel/text/value.hpp>

// Writing values and users' text so that a Scanner reads them back unchanged.
namespace simcheck::detail::text {

/// Whether a byte may stand in an atom without quotes.
constexpr bool is_bare(char byte) {
  switch (byte) {
    case '"':
    case '#':
    case '&':
    case '*':
    case ',':
    case '=':
    case '@':
    case '[':
    case '\\':
    case ']':
    case '{':
    case '}':
    case '\x7f':
      return false;
    default:
      return static_cast<unsigned char>(byte) > ' ';
  }
}

/// The text itself if it can stand bare, or else quoted with escapes.
std::string spell(std::string_view text);

/// Text from a file as an error message shows it: quoted, escaped and cut short.
std::string excerpt(std::string_view text);

/// Text for a terminal: control characters other than tab and line feed become escapes.
std::string printable(std::string_view text);

/// A value on one line, without its key.
std::string to_text(const Value& value);
void append_text(std::string& out, const Value& value);

/// The same, but what does not fit in the width goes over several lines.
void append_wrapped(std::string& out, const Value& value, std::size_t indent = 0);

bool equal_ignoring_case(std::string_view left, std::string_view right);

/// A decimal number that fills the whole text and fits the type.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return number;
}

/// A whole number that fits in 64 bits, signed or unsigned.
std::optional<base::Int128> parse_integer(std::string_view text);

inline constexpr std::size_t text_width = 100;

}  // namespace simcheck::detail::text
