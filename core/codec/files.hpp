#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Whole files in and out. Each function throws InputError, naming the file.
namespace simcheck::detail::codec {

/// A regular file past `max_bytes` is refused without being read.
std::string read_file(const std::string& path, std::uint64_t max_bytes);

/// The file appears whole or not at all, and never in place of anything, a dangling link included.
void write_new_file(const std::string& path, std::string_view text);

/// Swaps a file's contents for others in one step.
void replace_file(const std::string& path, std::string_view text);

}  // namespace simcheck::detail::codec
