#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <simcheck/properties/history/files/entries.hpp>

// What a file's entries say, where the file itself does not tell. Each function rewrites the
// entries into the plain form that the specifications take, and throws InputError with the line.
namespace simcheck::detail::history::files {

[[noreturn]] void refuse_value(const Datum& value, std::string_view wanted, std::size_t line);

/// Refuses a history whose operations are lists of reads and writes.
void refuse_transactions(const std::vector<Entry>& entries);

/// Whether every value is a pair of a key and the true value, as Jepsen's independent keys make
/// it. Nothing if the entries could be read either way.
std::optional<bool> has_independent_keys(const std::vector<Entry>& entries);

/// Moves the keys out of such pairs.
void unwrap_keys(std::vector<Entry>& entries);

/// In Knossos a read of nil says nothing about the value, and a write wrote the value that its
/// completion gives. Returns the first entry that each rule changed.
struct KnossosChanges {
  std::optional<std::size_t> nil_read_line;
  std::optional<std::size_t> write_line;
};
KnossosChanges apply_knossos_rules(Entries& file);

/// Turns each drain of a queue into dequeues, the last of which finds the queue empty.
void expand_drains(Entries& file);

}  // namespace simcheck::detail::history::files
