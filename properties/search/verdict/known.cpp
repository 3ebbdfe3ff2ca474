#include <algorithm>
#include <string>
#include <string_view>

#include <simcheck/properties/search/verdict/known.hpp>

namespace simcheck::detail::verdict {
namespace {

/// The words of a message that do not come from the values in it.
std::string fixed_words(std::string_view message) {
  std::string words;
  while (!message.empty()) {
    const char first = message.front();
    const bool opens = first == '"' || first == '\'' || first == '`';
    const std::size_t closes = opens ? message.find(first, 1) : std::string_view::npos;
    if (closes != std::string_view::npos) {
      message.remove_prefix(closes + 1);
      continue;
    }
    const std::string_view word = message.substr(0, message.find_first_of(" \t\n=:,;()[]{}"));
    if (word.find_first_of("0123456789") == std::string_view::npos) words += word;
    message.remove_prefix(std::max<std::size_t>(word.size(), 1));
  }
  return words;
}

}  // namespace

bool is_excused(const model::Failure& failure, std::span<const model::Failure> known) {
  return std::ranges::any_of(known, [&failure](const model::Failure& excuse) {
    return excuse.is_like(failure) && (failure.property != model::exception_property ||
                                       fixed_words(excuse.message) == fixed_words(failure.message));
  });
}

}  // namespace simcheck::detail::verdict
