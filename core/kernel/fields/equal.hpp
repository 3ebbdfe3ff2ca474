#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <ranges>
#include <string_view>
#include <tuple>
#include <vector>

#include <simcheck/core/kernel/fields/identity.hpp>
#include <simcheck/core/kernel/fields/to_value.hpp>

// Whether two values are equal, as `Check::equal` means it: as `==` says where there is one, and
// otherwise part by part, even if the two are different kinds of container.
namespace simcheck::detail::fields {

template <class Left, class Right>
bool equal(const Left& left, const Right& right);

template <class T>
concept Null = std::same_as<T, std::nullopt_t> || std::same_as<T, std::nullptr_t>;

template <class T>
concept Text = std::convertible_to<const T&, std::string_view> && !Null<T>;

/// A container of the standard library's kind. Its `==` cannot be asked for, because that exists
/// even if the elements have none.
template <class T>
concept Collection = (Container<T> || Adaptor<T>) && !HasFields<T> && !SelfCoded<T>;

template <class T>
concept Tuple = FixedSize<T> && !HasFields<T> && !SelfCoded<T>;

/// The order in which such a container holds its elements is an accident.
template <class T>
concept Unordered = Hashed<T> || (Adaptor<T> && requires { typename T::value_compare; });

/// Whether each of one side's items can be paired with an equal item of the other's. A hint is a
/// hash that equal items usually share. It only says which pairs to try first.
bool can_pair_off(const std::vector<std::uint64_t>& left_hints,
                  const std::vector<std::uint64_t>& right_hints,
                  const std::function<bool(std::size_t left, std::size_t right)>& are_equal);

template <class Left, class Right>
bool equal_in_order(const Left& left, const Right& right) {
  return std::equal(
      left.begin(), left.end(), right.begin(), right.end(),
      [](const typename Left::value_type& ours, const typename Right::value_type& theirs) {
        return fields::equal(ours, theirs);
      });
}

template <class Left, class Right>
bool equal_in_any_order(const Left& left, const Right& right) {
  if (left.size() != right.size()) return false;
  if (equal_in_order(left, right)) return true;

  const auto index = []<class Items>(const Items& items, std::vector<std::uint64_t>& hints) {
    std::vector<decltype(items.begin())> places;
    for (auto place = items.begin(); place != items.end(); ++place) {
      const typename Items::value_type& item = *place;
      places.push_back(place);
      if constexpr (std::same_as<typename Left::value_type, typename Right::value_type>) {
        hints.push_back(fingerprint(item));
      } else {
        hints.push_back(base::hash_bytes(simcheck::show(item)));
      }
    }
    return places;
  };
  std::vector<std::uint64_t> left_hints;
  std::vector<std::uint64_t> right_hints;
  const auto ours = index(left, left_hints);
  const auto theirs = index(right, right_hints);
  return can_pair_off(left_hints, right_hints, [&](std::size_t one, std::size_t other) {
    return fields::equal<typename Left::value_type, typename Right::value_type>(*ours[one],
                                                                                *theirs[other]);
  });
}

template <Collection T>
const auto& elements_of(const T& collection) {
  if constexpr (Adaptor<T>) {
    return container_of(collection);
  } else {
    return collection;
  }
}

/// Calls `visit` with all the fields of a struct, or all the items of a tuple.
template <class T, class Visit>
void with_parts(const T& object, const Visit& visit) {
  if constexpr (HasFields<T>) {
    object.simcheck_fields(visit);
  } else {
    std::apply(visit, object);
  }
}

template <class Left, class Right>
constexpr bool incomparable() {
  static_assert(sizeof(Left) == 0,
                "simcheck: `equal` cannot compare these two types (Left and Right, named beside "
                "this error). Convert one of them, or give them an `==`.");
  return false;
}

template <class Left, class Right, class... Ours, class... Theirs>
bool equal_parts(const std::tuple<const Ours&...>& ours, const Theirs&... theirs) {
  if constexpr (sizeof...(Ours) == sizeof...(Theirs)) {
    return [&]<std::size_t... At>(std::index_sequence<At...>) {
      return (fields::equal(std::get<At>(ours), theirs) && ...);
    }(std::index_sequence_for<Ours...>());
  } else {
    return incomparable<Left, Right>();
  }
}

template <class Left, class Right>
bool equal_part_by_part(const Left& left, const Right& right) {
  bool all_equal = false;
  with_parts(left, [&](const auto&... parts) {
    with_parts(right, [&, ours = std::tie(parts...)](const auto&... theirs) {
      all_equal = equal_parts<Left, Right>(ours, theirs...);
    });
  });
  return all_equal;
}

template <IsMarked Left, class Right>
bool equal_as_marked(const Left& left, const Right& right) {
  if constexpr (IsMarked<Right>) {
    return equal_as_marked(left, right.field);
  } else if constexpr (Left::mark == Mark::bookkeeping) {
    return true;
  } else if constexpr (Left::mark == Mark::multiset) {
    return equal_in_any_order(left.field, right);
  } else {
    return fields::equal(left.field, right);
  }
}

/// An owning pointer stands for what it points to, as an optional does.
template <Nullable Left, class Right>
bool equal_to_nullable(const Left& left, const Right& right) {
  if constexpr (Null<Right>) {
    return !left;
  } else if constexpr (Nullable<Right>) {
    return left && right ? fields::equal(*left, *right) : !left && !right;
  } else {
    return left && fields::equal(*left, right);
  }
}

template <class Left, class Right>
bool equal_variants(const Left& left, const Right& right) {
  if constexpr (std::variant_size_v<Left> != std::variant_size_v<Right>) {
    return incomparable<Left, Right>();
  } else {
    return left.index() == right.index() && [&]<std::size_t... At>(std::index_sequence<At...>) {
      return ((At == left.index() && fields::equal(std::get<At>(left), std::get<At>(right))) ||
              ...);
    }(std::make_index_sequence<std::variant_size_v<Left>>());
  }
}

template <class Left, class Right>
bool equal(const Left& left, const Right& right) {
  if constexpr (IsMarked<Left>) {
    return equal_as_marked(left, right);
  } else if constexpr (IsMarked<Right>) {
    return equal_as_marked(right, left);
  } else if constexpr (std::integral<Left> && std::integral<Right>) {
    return base::Int128{left} == base::Int128{right};  // So that -1 equals no unsigned number.
  } else if constexpr (std::is_arithmetic_v<Left> && std::is_arithmetic_v<Right>) {
    return static_cast<long double>(left) == static_cast<long double>(right);
  } else if constexpr (Text<Left> && Text<Right>) {
    return std::string_view(left) == std::string_view(right);
  } else if constexpr (Nullable<Left>) {
    return equal_to_nullable(left, right);
  } else if constexpr (Nullable<Right>) {
    return equal_to_nullable(right, left);
  } else if constexpr (is_a<Left, std::variant> && is_a<Right, std::variant>) {
    return equal_variants(left, right);
  } else if constexpr (Collection<Left> && Collection<Right>) {
    // Two kinds of set may sort the same elements differently.
    constexpr bool sorted_differently = Keyed<Left> && Keyed<Right> && !std::same_as<Left, Right>;
    if constexpr (Unordered<Left> || Unordered<Right> || sorted_differently) {
      return equal_in_any_order(elements_of(left), elements_of(right));
    } else {
      return equal_in_order(elements_of(left), elements_of(right));
    }
  } else if constexpr (Tuple<Left> && Tuple<Right>) {
    return equal_part_by_part(left, right);
  } else if constexpr (requires { static_cast<bool>(left == right); }) {
    return static_cast<bool>(left == right);
  } else if constexpr (SelfCoded<Left> && std::same_as<Left, Right>) {
    return fingerprint(left) == fingerprint(right);  // It alone knows what is part of its value.
  } else if constexpr ((HasFields<Left> || Tuple<Left>) && (HasFields<Right> || Tuple<Right>)) {
    return equal_part_by_part(left, right);
  } else if constexpr (StoredAsAnother<Left> && std::same_as<Left, Right>) {
    return fields::equal(StoredAs<Left>::get(left), StoredAs<Right>::get(right));
  } else if constexpr (std::is_empty_v<Left> && std::same_as<Left, Right>) {
    return true;
  } else {
    return incomparable<Left, Right>();
  }
}

}  // namespace simcheck::detail::fields
