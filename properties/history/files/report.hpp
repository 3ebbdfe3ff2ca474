#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <simcheck/properties/history/files/entries.hpp>
#include <simcheck/properties/history/problem.hpp>

namespace simcheck::detail::history {

enum class BuiltInSpec : std::uint8_t { cas_register, key_value, queue, set };

inline constexpr std::uint64_t max_history_bytes = std::uint64_t{256} << 20;

/// The verdict on a history file. Operations are numbered as `file.entries` are.
struct HistoryReport {
  Entries file;
  Linearization linearization;
  std::string expected;  // What the culprit would return after the prefix; empty if nothing.

  /// The operations on the culprit's key that overlap it, but are not in the prefix.
  [[nodiscard]] std::vector<OperationId> concurrent() const;
  [[nodiscard]] std::size_t count(Entry::Ending ending) const;
};

/// Throws InputError if the text is no history, or none of that kind of object.
HistoryReport check_history(std::string_view text, BuiltInSpec spec, HistoryBudget budget);

/// For people.
std::string report_text(const HistoryReport& report);

}  // namespace simcheck::detail::history
