#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <simcheck/properties/history/files/entries.hpp>
#include <simcheck/properties/history/problem.hpp>

// Checks a history that Jepsen, Maelstrom or a program of the user's has written to a file.
//
// The text becomes `Datum`s (datum.hpp), and those are paired into `Entry`s, one for each operation
// (entries.hpp). readings.hpp settles what the file leaves open, such as whether its values hold
// keys. dialects.cpp gives the entries to a built-in specification and checks them. check.cpp tries
// the other ways to read a file, so that a verdict which rests on one of them says so.
namespace simcheck::detail::history::files {

enum class BuiltInSpec : std::uint8_t { cas_register, key_value, queue, set, lock, counter };

enum class Keys : std::uint8_t { automatic, independent, none };

/// Strictly, nil is a value like any other, and a write wrote the value that it was invoked with.
enum class Rules : std::uint8_t { strict, knossos };

struct HistoryOptions {
  BuiltInSpec spec = BuiltInSpec::cas_register;
  std::optional<Datum> initial = {};  // Of the object, or of each key.
  Keys keys = Keys::automatic;
  Rules rules = Rules::strict;
  HistoryBudget budget = {};
};

inline constexpr std::uint64_t max_history_bytes = std::uint64_t{256} << 20;

/// The verdict on a history file. Operations are numbered as `file.entries` are.
struct HistoryReport {
  Entries file;
  Linearization linearization = {};
  std::string expected = {};  // What the culprit would return after the prefix; empty if nothing.

  /// If the file can be read in two ways with different verdicts, says so; it then has no verdict.
  std::string ambiguity = {};
  /// The options, if any, with which a failing history would pass.
  std::vector<std::string> hints = {};

  /// The operations on the culprit's key that overlap it, but are not in the prefix.
  [[nodiscard]] std::vector<OperationId> concurrent() const;
  [[nodiscard]] std::size_t count(Entry::Ending ending) const;
};

/// Throws InputError if the text is no history, or none of that kind of object.
HistoryReport check_history(std::string_view text, const HistoryOptions& options);

/// Checks entries as they stand, with no keys to unwrap and no rules to apply.
HistoryReport check_entries(Entries file, const HistoryOptions& options);

/// For people: the counts, and what is known of a failure. The caller gives the verdict.
std::string report_text(const HistoryReport& report);

}  // namespace simcheck::detail::history::files
