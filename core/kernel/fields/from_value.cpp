#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <simcheck/core/kernel/fields/from_value.hpp>
#include <simcheck/core/kernel/text/text.hpp>

namespace simcheck::detail::fields {
namespace {

[[noreturn]] void refuse(const Value& value, std::string_view expected) {
  const std::string place = value.key.empty() ? "" : " for " + text::spell(value.key);
  const std::string found =
      text::excerpt(value.kind == Value::Kind::atom ? value.text : text::to_text(value));
  throw InputError(fmt::format("expected {}{}, found {}", expected, place, found), value.line);
}

std::optional<base::Int128> integer_in(const Value& value, base::Int128 low, base::Int128 high) {
  if (value.kind != Value::Kind::atom) return std::nullopt;
  const std::optional<base::Int128> number = text::parse_integer(value.text);
  return number && *number >= low && *number <= high ? number : std::nullopt;
}

/// An exact match wins over one in another letter case.
std::optional<std::size_t> index_of(std::string_view name, const std::vector<std::string>& names) {
  auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    found = std::ranges::find_if(
        names, [name](const std::string& known) { return text::equal_ignoring_case(known, name); });
  }
  if (found == names.end()) return std::nullopt;
  return static_cast<std::size_t>(found - names.begin());
}

std::string one_of(const std::vector<std::string>& names) {
  return fmt::format("one of {}", fmt::join(names, ", "));
}

}  // namespace

base::Int128 expect_integer(const Value& value, base::Int128 low, base::Int128 high) {
  if (const auto number = integer_in(value, low, high)) return *number;
  refuse(value, fmt::format("a whole number from {} to {}", low, high));
}

double expect_real(const Value& value) {
  const auto number = text::parse_real<double>(value.text);
  if (value.kind != Value::Kind::atom || !number) refuse(value, "a number");
  return *number;
}

bool expect_bool(const Value& value) {
  if (value.kind == Value::Kind::atom) {
    if (value.text == "1" || text::equal_ignoring_case(value.text, "true")) return true;
    if (value.text == "0" || text::equal_ignoring_case(value.text, "false")) return false;
  }
  refuse(value, "true or false");
}

NodeId expect_node(const Value& value) {
  const std::string_view text = value.text;
  if (value.kind == Value::Kind::atom && text::equal_ignoring_case(text.substr(0, 1), "n")) {
    const auto number = text::parse_number<std::uint64_t>(text.substr(1));
    if (number && *number - 1 <= std::numeric_limits<std::uint32_t>::max()) {
      return {static_cast<std::uint32_t>(*number - 1)};
    }
  }
  refuse(value, "a node such as n1");
}

const std::string& expect_text(const Value& value) {
  if (value.kind != Value::Kind::atom) refuse(value, "text");
  return value.text;
}

base::Int128 expect_enumerator(const Value& value, const std::vector<std::string>& names,
                               base::Int128 low, base::Int128 high) {
  if (const auto number = integer_in(value, low, high)) return *number;
  if (names.empty()) return expect_integer(value, low, high);
  if (value.kind == Value::Kind::atom) {
    if (const auto index = index_of(value.text, names)) return *index;
  }
  refuse(value, one_of(names));
}

std::size_t expect_tag(const Value& value, const std::vector<std::string>& tags) {
  const auto index = index_of(value.text, tags);
  if (value.kind != Value::Kind::object || !index) refuse(value, one_of(tags) + " before {...}");
  return *index;
}

const Value& expect_wrapped(const Value& value) {
  const Value* inner = value.find("value");
  if (inner == nullptr || value.items.size() != 1) refuse(value, "{value=...}");
  return *inner;
}

const std::vector<Value>& expect_list(const Value& value, std::optional<std::size_t> size) {
  if (value.kind != Value::Kind::list) refuse(value, "a list in [brackets]");
  if (size && value.items.size() != *size) refuse(value, fmt::format("a list of {}", *size));
  return value.items;
}

void expect_members(const Value& value, const std::vector<std::string>& names) {
  if (value.kind != Value::Kind::object) refuse(value, "fields in {braces}");
  if (std::ranges::equal(value.items, names, {}, &Value::key)) return;
  std::vector<bool> seen(names.size());
  for (const Value& member : value.items) {
    const auto index = index_of(member.key, names);
    if (!index) {
      throw InputError(fmt::format("unknown field {}: expected {}", text::excerpt(member.key),
                                   names.empty() ? "none" : one_of(names)),
                       member.line);
    }
    if (seen[*index]) {
      throw InputError(fmt::format("the field {} is given twice", names[*index]), member.line);
    }
    seen[*index] = true;
  }
}

void rethrow_at(const InputError& error, const Value& value) {
  throw InputError(error.cause(), error.line() != 0 ? error.line() : value.line);
}

}  // namespace simcheck::detail::fields
