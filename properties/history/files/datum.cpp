#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/properties/history/files/datum.hpp>

namespace simcheck::detail::history::files {
namespace {

bool is_decimal_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Whole numbers keep all their digits, however many; `+1`, `1N` and `1.0` are all `1`.
std::string spell_number(std::string_view text) {
  const bool negative = text.starts_with('-');
  std::string_view digits = text.substr(negative || text.starts_with('+') ? 1 : 0);
  if (digits.empty() || !is_decimal_digit(digits[0])) return std::string(text);
  if (digits.ends_with('N') || digits.ends_with('M')) digits.remove_suffix(1);
  const std::size_t point = std::min(digits.find('.'), digits.size());
  std::string_view whole = digits.substr(0, point);
  if (std::ranges::all_of(whole, is_decimal_digit) &&
      digits.find_first_not_of('0', point + 1) == std::string_view::npos) {
    whole.remove_prefix(std::min(whole.find_first_not_of('0'), whole.size() - 1));
    return fmt::format("{}{}", negative && whole != "0" ? "-" : "", whole);
  }
  const std::optional<double> real = text::parse_number<double>(digits);
  return real ? fmt::format("{}", negative ? -*real : *real) : std::string(text);
}

std::string spell_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\' || letter == '\n') quoted += '\\';
    quoted += letter == '\n' ? 'n' : letter;
  }
  return quoted + '"';
}

}  // namespace

Datum Datum::word(std::string_view text) { return {Kind::word, spell_number(text)}; }

std::string Datum::name() const {
  std::string lower = text.substr(text.starts_with(':') ? 1 : 0);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

const Datum* Datum::find(std::string_view key) const {
  for (std::size_t index = 0; kind == Kind::map && index + 1 < items.size(); index += 2) {
    const std::string_view spelt = items[index].text;
    if (text::equal_ignoring_case(spelt.substr(spelt.starts_with(':') ? 1 : 0), key)) {
      return &items[index + 1];
    }
  }
  return nullptr;
}

std::string Datum::spelling() const {
  if (kind == Kind::nil) return "nil";
  if (kind == Kind::word) return text;
  if (kind == Kind::string) return spell_string(text);
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (kind == Kind::map && index % 2 == 1) {
      parts.back() += " " + items[index].spelling();
    } else {
      parts.push_back(items[index].spelling());
    }
  }
  if (kind == Kind::list) return fmt::format("[{}]", fmt::join(parts, " "));
  std::ranges::sort(parts);
  return fmt::format("{}{{{}}}", kind == Kind::set ? "#" : "", fmt::join(parts, " "));
}

}  // namespace simcheck::detail::history::files
