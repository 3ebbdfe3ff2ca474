#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <simcheck/core/kernel/base/harness_scope.hpp>

// The names of types, enumerators and fields, read from the compiler so that users never repeat
// them. g++ and clang both end a function's signature with its template argument.
namespace simcheck::detail::fields {

/// `Vote` from "... [with T = raft::Vote<int>]".
constexpr std::string_view last_name_in(std::string_view signature) {
  std::size_t end = signature.size() - 1;
  for (int depth = 0; depth > 0 || signature[end - 1] == '>'; --end) {
    if (signature[end - 1] == '>') ++depth;
    if (signature[end - 1] == '<') --depth;
  }
  const std::size_t start = signature.find_last_of(": )", end - 1) + 1;
  return signature.substr(start, end - start);
}

/// Without namespaces or template arguments.
template <class T>
constexpr auto type_name() {
  return last_name_in(__PRETTY_FUNCTION__);
}

/// Empty if the value has no enumerator, which compilers print as a cast of a number.
template <auto Enumerator>
constexpr auto enumerator_name() {
  const std::string_view name = last_name_in(__PRETTY_FUNCTION__);
  return name[0] >= '0' && name[0] <= '9' ? std::string_view() : name;
}

/// Only an enum with a fixed underlying type can be probed for values that it may not have.
template <class E>
concept NamedEnum = std::is_enum_v<E> && requires { E{std::underlying_type_t<E>{}}; };

inline constexpr std::size_t max_enumerators = 128;

template <class E, std::size_t Count = 0>
constexpr std::size_t count_enumerators() {
  if constexpr (!NamedEnum<E> || Count == max_enumerators) {
    return Count;
  } else if constexpr (enumerator_name<static_cast<E>(Count)>().empty()) {
    return Count;
  } else {
    return count_enumerators<E, Count + 1>();
  }
}

/// Identifiers as files and commands spell them: `figure_8` is `figure-8`, and `auto_` is `auto`.
std::vector<std::string> hyphenated(std::span<const std::string_view> identifiers);

/// The names of the enumerators 0, 1, 2 and so on, up to the first gap.
template <class E>
const std::vector<std::string>& enumerator_names() {
  const base::HarnessScope scope;
  static const std::vector<std::string> names =
      []<std::size_t... Index>(std::index_sequence<Index...>) {
        const std::array<std::string_view, sizeof...(Index)> identifiers = {
            enumerator_name<static_cast<E>(Index)>()...};
        return hyphenated(identifiers);
      }(std::make_index_sequence<count_enumerators<E>()>());
  return names;
}

/// Tags for a variant's alternatives. A name that is empty or repeated gives way to its index.
std::vector<std::string> distinct_tags(std::span<const std::string_view> type_names);

/// `jobs` and `seen` from the source text "range(jobs, 0, 8), seen_".
std::vector<std::string> split_field_names(std::string_view source);

}  // namespace simcheck::detail::fields
