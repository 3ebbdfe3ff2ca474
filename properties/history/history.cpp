#include <fmt/ranges.h>

#include <algorithm>

#include <simcheck/properties/history/history.hpp>

namespace simcheck::detail::history {

void refuse_completion(OperationId id, std::size_t operations) {
  throw std::logic_error(fmt::format("operation {} of the history {}", id,
                                     id < operations ? "is over already" : "was never invoked"));
}

std::string explain_failure(const std::vector<std::string>& prefix, const std::string& culprit,
                            const std::string& expected) {
  constexpr std::size_t most_shown = 8;
  const auto shown = std::span(prefix).last(std::min(prefix.size(), most_shown));
  const std::string earlier =
      shown.size() < prefix.size() ? fmt::format("{} more; ", prefix.size() - shown.size()) : "";
  return fmt::format(
      "cannot place [{}]: after the longest linearizable prefix [{}{}] it would return {}", culprit,
      earlier, fmt::join(shown, "; "), expected);
}

}  // namespace simcheck::detail::history
