#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <simcheck/core/systems/queue/state.hpp>

// The version 1 `SIMLAB_` formats. Readers return only valid plans and snapshots, and otherwise
// throw InputError with the line.
namespace simcheck::detail::simlab {

inline constexpr std::uint64_t max_file_bytes = std::uint64_t{2} << 30;

Plan read_plan(std::string_view text);
Snapshot read_snapshot(std::string_view text);

/// A record as it stands in its file, before anything has been compared.
struct StoredRecord {
  Plan plan;
  std::uint64_t declared_bytes = 0;
  std::size_t declaration_line = 0;
  std::string_view result;  // Part of the text that was read.
  bool crlf = false;        // Whether its lines may end in CRLF.
};

StoredRecord read_record(std::string_view text);

std::string write_plan(const Plan& plan);
std::string write_record(const Plan& plan, std::string_view result);
std::string write_snapshot(const Snapshot& snapshot);

void append_snapshot(std::string& out, const Snapshot& snapshot);

/// The one or two lines that a step adds to a result's trace.
void append_transition(std::string& out, const Transition& transition);

}  // namespace simcheck::detail::simlab
