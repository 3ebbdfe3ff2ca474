#include <fmt/format.h>

#include <string>
#include <utility>

#include <simcheck/core/codec/json.hpp>
#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/properties/history/files/datum.hpp>

namespace simcheck::detail::history::files {
namespace {

Datum datum_of(codec::JsonValue value) {
  using enum codec::JsonValue::Kind;
  if (value.kind == null) return {};
  if (value.kind == string) return {Datum::Kind::string, std::move(value.text)};
  if (value.is_scalar()) return Datum::word(value.text);
  Datum whole{value.kind == array ? Datum::Kind::list : Datum::Kind::map};
  for (codec::JsonValue& item : value.items) {
    if (value.kind == object) whole.items.push_back({Datum::Kind::string, std::move(item.key)});
    whole.items.push_back(datum_of(std::move(item)));
  }
  return whole;
}

}  // namespace

void read_json(std::string_view text, const DatumSink& sink) {
  codec::parse_json_sequence(text, {.nesting = Datum::max_nesting},
                             [&sink](codec::JsonValue value) {
                               const std::size_t line = value.line;
                               sink(datum_of(std::move(value)), line);
                             });
}

std::string unescape_string(std::string_view quoted, std::size_t line) {
  // EDN's escapes are JSON's, but it also lets control characters stand for themselves.
  std::string strict;
  for (const char letter : quoted) {
    const auto byte = static_cast<unsigned char>(letter);
    strict += byte < ' ' ? fmt::format("\\u{:04x}", byte) : std::string(1, letter);
  }
  try {
    return codec::parse_json(strict).text;
  } catch (const InputError&) {
    throw InputError("a string has a bad escape, or is not UTF-8: " + text::excerpt(quoted), line);
  }
}

}  // namespace simcheck::detail::history::files
