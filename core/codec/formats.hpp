#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <simcheck/core/kernel/run/record.hpp>

// Plans, snapshots and records as versioned text. Readers throw InputError, with the line. They
// know no model, so whether a plan is valid is for the caller to ask.
namespace simcheck::detail::codec {

inline constexpr std::uint64_t max_document_bytes = std::uint64_t{256} << 20;

std::string write_plan(const run::Setup& setup);
run::Setup read_plan(std::string_view text);

std::string write_record(const run::Record& record);
run::Record read_record(std::string_view text);

std::string write_snapshot(const run::Snapshot& snapshot);
run::Snapshot read_snapshot(std::string_view text);

/// Whether the text's first word starts with `prefix`, in any letter case, as `SIMCHECK_RECORD`
/// starts with `SIMCHECK_`.
bool has_header(std::string_view text, std::string_view prefix);

}  // namespace simcheck::detail::codec
