#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/core/kernel/fields/from_value.hpp>
#include <simcheck/properties/generate/draw.hpp>

// A RapidCheck generator cannot read a value back, so a record says how the value was made:
//
//     rapidcheck{value=[100 110] seed=81 size=40 shrinks=[0 3]}
//
// Replay generates from the seed and takes those shrinks in turn, and the shrinker can only add one
// more, so it never leaves what the generator can give. If the result is not `value`, a person has
// edited that or the generator has changed, and `value` is loaded instead.
namespace simcheck::detail::generate {

struct ForeignRecipe {
  /// What the record holds, or else a fresh seed.
  static ForeignRecipe from(Source& source);

  /// `more_shrinks` is how many the value has in its turn.
  void record(Source& source, Value shown_value, std::size_t more_shrinks) const;

  std::optional<Value> value;
  std::optional<std::uint64_t> seed;
  int size = 0;
  std::vector<std::size_t> shrinks;
};

/// Whether `from_value` can load what `shown` makes of a T.
template <class T>
constexpr bool is_loadable() {
  if constexpr (!std::default_initializable<T>) {
    return false;
  } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T> ||
                       std::same_as<T, std::string> || fields::HasFields<T>) {
    return true;
  } else if constexpr (fields::Nullable<T>) {
    return is_loadable<fields::Pointee<T>>();
  } else if constexpr (fields::is_a<T, std::pair> || fields::is_a<T, std::tuple>) {
    return []<template <class...> class Tuple, class... Items>(const Tuple<Items...>*) {
      return (is_loadable<Items>() && ...);
    }(static_cast<const T*>(nullptr));
  } else if constexpr (StdArray<T>) {
    return is_loadable<typename T::value_type>();
  } else if constexpr (Collection<T> && !ForwardList<T> && !Adaptor<T>) {
    return is_loadable<ItemOf<T>>();
  } else {
    return false;
  }
}

template <class T>
std::optional<T> loaded_from(Source& source, const Value& value) {
  if constexpr (is_loadable<T>()) {
    try {
      T object{};
      simcheck::from_value(value, object);
      return object;
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it is noted below.
    }
  }
  source.note_misfit("the value that its seed gives, or one that can be loaded", value);
  return std::nullopt;
}

}  // namespace simcheck::detail::generate
