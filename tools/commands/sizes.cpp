#include <algorithm>
#include <string>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/tools/commands/sizes.hpp>

namespace simcheck::detail::commands {

std::uint64_t parse_size(std::string_view text) {
  const std::size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::string_view unit = text.substr(end);
  double bytes = text::parse_number<double>(text.substr(0, end)).value_or(0);
  for (const std::string prefix : {"", "K", "M", "G", "T"}) {
    const bool matches = text::equal_ignoring_case(unit, prefix) ||
                         text::equal_ignoring_case(unit, prefix + "B") ||
                         text::equal_ignoring_case(unit, prefix + "iB");
    if (matches && bytes >= 1 && bytes < 0x1p63) return static_cast<std::uint64_t>(bytes);
    bytes *= 1024;
  }
  throw base::UsageError(text::excerpt(text) + " is not a size, such as 512M or 2G");
}

}  // namespace simcheck::detail::commands
