#include <algorithm>

#include <simcheck/core/kernel/fields/names.hpp>

namespace simcheck::detail::fields {
namespace {

std::string_view without_trailing_underscore(std::string_view identifier) {
  if (identifier.size() > 1 && identifier.ends_with('_')) identifier.remove_suffix(1);
  return identifier;
}

/// A field is the first argument of its innermost mark.
std::string field_name(std::string_view entry) {
  entry = entry.substr(0, entry.find_first_of(",)"));
  entry.remove_prefix(entry.find_last_of("(>") + 1);
  entry.remove_prefix(std::min(entry.find_first_not_of(' '), entry.size()));
  return std::string(without_trailing_underscore(entry.substr(0, entry.find(' '))));
}

}  // namespace

std::vector<std::string> hyphenated(std::span<const std::string_view> identifiers) {
  std::vector<std::string> names;
  for (const std::string_view identifier : identifiers) {
    std::ranges::replace(names.emplace_back(without_trailing_underscore(identifier)), '_', '-');
  }
  return names;
}

std::vector<std::string> distinct_tags(std::span<const std::string_view> type_names) {
  std::vector<std::string> tags;
  for (const std::string_view name : type_names) {
    const bool usable = !name.empty() && std::ranges::count(type_names, name) == 1;
    tags.push_back(usable ? std::string(name) : std::to_string(tags.size()));
  }
  return tags;
}

std::vector<std::string> split_field_names(std::string_view source) {
  std::vector<std::string> names;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < source.size(); ++i) {
    if (source[i] == '(') ++depth;
    if (source[i] == ')') --depth;
    if (source[i] == ',' && depth == 0) {
      names.push_back(field_name(source.substr(start, i - start)));
      start = i + 1;
    }
  }
  if (start < source.size()) names.push_back(field_name(source.substr(start)));
  return names;
}

}  // namespace simcheck::detail::fields
