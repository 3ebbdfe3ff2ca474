#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

// The one reader of JSON. nlohmann's parser does the parsing; this adds what errors and untrusted
// files need: the line of each value, the order of keys, every digit of a number, and limits.
namespace simcheck::detail::codec {

struct JsonValue {
  enum class Kind : std::uint8_t { null, boolean, number, string, array, object };

  [[nodiscard]] bool is_scalar() const {
    return kind == Kind::boolean || kind == Kind::number || kind == Kind::string;
  }

  Kind kind = Kind::null;
  std::uint32_t line = 0;        // On which it starts, from 1.
  std::string key;               // If it is a member of an object.
  std::string text;              // A string's contents, or a number or a boolean as it is spelt.
  std::vector<JsonValue> items;  // Of an array or an object.
};

struct JsonLimits {
  std::size_t nesting = 100;
  std::size_t values = std::numeric_limits<std::size_t>::max();  // In one document.
};

// Both throw InputError, with the line, for bad JSON, a key that is given twice, or a limit.

JsonValue parse_json(std::string_view text, JsonLimits limits = {});

/// Reads documents that follow one another, as in JSON Lines, or the items of one array. Only one
/// is in memory at a time.
void parse_json_sequence(std::string_view text, JsonLimits limits,
                         const std::function<void(JsonValue)>& take);

}  // namespace simcheck::detail::codec
