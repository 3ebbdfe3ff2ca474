#pragma once

#include <cstdint>
#include <string_view>

namespace simcheck::detail::commands {

/// Bytes, from such as `4096`, `512M` or `2GiB`. Units are powers of 1024. Throws UsageError.
std::uint64_t parse_size(std::string_view text);

}  // namespace simcheck::detail::commands
