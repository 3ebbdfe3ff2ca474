#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <simcheck/core/systems/queue/formats.hpp>

// The five commands on version 1 files, text in and text out. Each returns what it prints, or
// throws InputError. Files are at most `max_file_bytes` long.
namespace simcheck::detail::simlab {

struct Recording {
  std::string record;
  std::string result;
};

std::string run(std::string_view plan);
Recording record(std::string_view plan);

/// Runs the record's plan again, and refuses a record whose result differs.
std::string replay(std::string_view record);

/// The snapshot after that many events.
std::string checkpoint(std::string_view plan, std::uint64_t steps);
std::string resume(std::string_view snapshot);

}  // namespace simcheck::detail::simlab
