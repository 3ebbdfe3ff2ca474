#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <simcheck/properties/history/files/datum.hpp>

namespace simcheck::detail::history::files {

/// An invocation in a history file, with its completion if it has one.
struct Entry {
  enum class Ending : std::uint8_t { unknown, done, refused };

  // Clients have several names for the same function.
  [[nodiscard]] bool is_any_of(std::initializer_list<std::string_view> functions) const {
    return std::ranges::find(functions, function) != functions.end();
  }
  [[nodiscard]] bool is_read() const {
    return is_any_of({"read", "get", "final-read", "strong-read"});
  }
  [[nodiscard]] bool is_write() const { return is_any_of({"write", "put", "set"}); }
  [[nodiscard]] bool is_cas() const { return is_any_of({"cas", "compare-and-set"}); }

  std::string process;
  std::string function;  // In lower case, without a colon.
  std::optional<std::string> key = {};
  Datum argument = {};
  Datum result = {};
  Ending ending = Ending::unknown;
  std::size_t line = 0;
  std::size_t ending_line = 0;  // 0 if it has no completion.

  /// Of a dequeue that stands for part of a drain: the part that must come before it.
  std::optional<std::uint32_t> follows = {};
};

struct Entries {
  std::vector<Entry> entries;
  /// An entry's index stands here for its invocation and, if it is done or refused, again.
  std::vector<std::uint32_t> events;
  std::size_t skipped_lines = 0;  // In a log, those that are no operations.
};

/// Reads a Jepsen log, EDN or JSON, telling which from how the text starts. Throws InputError.
Entries read_entries(std::string_view text);

}  // namespace simcheck::detail::history::files
