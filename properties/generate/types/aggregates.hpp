#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

// The members of a plain struct that has no field list. Their number is found by trying
// initializers, they are reached by a structured binding, and their names are read from the
// compiler's spelling of their addresses.
namespace simcheck::detail::generate {

inline constexpr std::size_t max_members = 26;

/// Stands for an initializer of any member.
struct AnyInitializer {
  std::size_t position;
  template <class Member>
  operator Member() const;  // NOLINT(google-explicit-constructor)
};

template <class T>
struct BaseInitializer {
  template <class Base>
    requires(std::is_base_of_v<Base, T> && !std::is_same_v<Base, T>)
  operator Base() const;  // NOLINT(google-explicit-constructor)
};

template <class T, std::size_t... Index>
constexpr bool takes(std::index_sequence<Index...> /*initializers*/) {
  return requires { T{AnyInitializer{Index}...}; };
}

/// Whether `{}` and some more initializers can follow the first ones. `{}` fills a whole array,
/// where any other initializer fills one element.
template <class T, std::size_t... Before, std::size_t... After>
constexpr bool takes_braces(std::index_sequence<Before...> /*before*/,
                            std::index_sequence<After...> /*after*/) {
  return requires { T{AnyInitializer{Before}..., {}, AnyInitializer{After}...}; };
}

/// The most initializers that T takes, which is at least `Known`. It gallops, since an array member
/// takes one for each element.
template <class T, std::size_t Known = 0, std::size_t Stride = 1>
constexpr std::size_t most_initializers() {
  if constexpr (takes<T>(std::make_index_sequence<Known + Stride>())) {
    return most_initializers<T, Known + Stride, 2 * Stride>();
  } else if constexpr (Stride > 1) {
    return most_initializers<T, Known, 1>();
  } else {
    return Known;
  }
}

/// A member with no default constructor cannot be left out. Past `max_members` if nothing fits.
template <class T, std::size_t Count = 0>
constexpr std::size_t fewest_initializers() {
  if constexpr (Count > max_members || takes<T>(std::make_index_sequence<Count>())) {
    return Count;
  } else {
    return fewest_initializers<T, Count + 1>();
  }
}

/// The most initializers that can follow `{}` at a position, by halving.
template <class T, std::size_t Position, std::size_t Low, std::size_t High>
constexpr std::size_t most_after_braces() {
  constexpr std::size_t middle = (Low + High + 1) / 2;
  if constexpr (Low == High) {
    return Low;
  } else if constexpr (takes_braces<T>(std::make_index_sequence<Position>(),
                                       std::make_index_sequence<middle>())) {
    return most_after_braces<T, Position, middle, High>();
  } else {
    return most_after_braces<T, Position, Low, middle - 1>();
  }
}

/// The members that the initializers from `Position` to `End` belong to.
template <class T, std::size_t Position, std::size_t End>
constexpr std::size_t members_from() {
  constexpr auto before = std::make_index_sequence<Position>();
  if constexpr (Position == End) {
    return 0;
  } else if constexpr (takes_braces<T>(before, std::make_index_sequence<End - Position - 1>()) ||
                       !takes_braces<T>(before, std::index_sequence<>())) {
    return 1 + members_from<T, Position + 1, End>();
  } else {
    constexpr std::size_t rest = most_after_braces<T, Position, 0, End - Position - 1>();
    return 1 + members_from<T, End - rest, End>();
  }
}

template <class T>
inline constexpr std::size_t initializer_count = most_initializers<T, fewest_initializers<T>()>();

/// A base class counts as a member.
template <class T>
inline constexpr std::size_t member_count = members_from<T, 0, initializer_count<T>>();

template <class T, std::size_t... Index>
constexpr bool starts_with_base(std::index_sequence<Index...> /*others*/) {
  return requires { T{BaseInitializer<T>{}, AnyInitializer{Index}...}; };
}

template <class T>
concept Aggregate = std::is_class_v<T> && std::is_aggregate_v<T> && member_count<T> <= max_members;

/// No structured binding reaches the members of both a class and its base.
template <class T>
concept DerivedAggregate =
    Aggregate<T> && (member_count<T> > 0) &&
    starts_with_base<T>(std::make_index_sequence<initializer_count<T> - 1>());

template <std::size_t Count>
using Members = std::integral_constant<std::size_t, Count>;

template <class T, class Visit>
constexpr auto bind_members(T& /*object*/, const Visit& visit, Members<0> /*count*/) {
  return visit();
}

#define SIMCHECK_DETAIL_BIND(count, ...)                                       \
  template <class T, class Visit>                                              \
  constexpr auto bind_members(T& object, const Visit& visit, Members<count>) { \
    auto& [__VA_ARGS__] = object;                                              \
    return visit(__VA_ARGS__);                                                 \
  }
SIMCHECK_DETAIL_BIND(1, a)
SIMCHECK_DETAIL_BIND(2, a, b)
SIMCHECK_DETAIL_BIND(3, a, b, c)
SIMCHECK_DETAIL_BIND(4, a, b, c, d)
SIMCHECK_DETAIL_BIND(5, a, b, c, d, e)
SIMCHECK_DETAIL_BIND(6, a, b, c, d, e, f)
SIMCHECK_DETAIL_BIND(7, a, b, c, d, e, f, g)
SIMCHECK_DETAIL_BIND(8, a, b, c, d, e, f, g, h)
SIMCHECK_DETAIL_BIND(9, a, b, c, d, e, f, g, h, i)
SIMCHECK_DETAIL_BIND(10, a, b, c, d, e, f, g, h, i, j)
SIMCHECK_DETAIL_BIND(11, a, b, c, d, e, f, g, h, i, j, k)
SIMCHECK_DETAIL_BIND(12, a, b, c, d, e, f, g, h, i, j, k, l)
SIMCHECK_DETAIL_BIND(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
SIMCHECK_DETAIL_BIND(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
SIMCHECK_DETAIL_BIND(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
SIMCHECK_DETAIL_BIND(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
SIMCHECK_DETAIL_BIND(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
SIMCHECK_DETAIL_BIND(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
SIMCHECK_DETAIL_BIND(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
SIMCHECK_DETAIL_BIND(20, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t)
SIMCHECK_DETAIL_BIND(21, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u)
SIMCHECK_DETAIL_BIND(22, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v)
SIMCHECK_DETAIL_BIND(23, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w)
SIMCHECK_DETAIL_BIND(24, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x)
SIMCHECK_DETAIL_BIND(25, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y)
SIMCHECK_DETAIL_BIND(26, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y,
                     z)
#undef SIMCHECK_DETAIL_BIND

/// Calls `visit` with all the members at once.
template <class T, class Visit>
constexpr auto visit_members(T& object, const Visit& visit) {
  return bind_members(object, visit, Members<member_count<std::remove_const_t<T>>>());
}

template <class... Types>
struct TypeList {};

struct ListTypes {
  template <class... Types>
  constexpr TypeList<std::remove_cv_t<Types>...> operator()(const Types&... /*members*/) const {
    return {};
  }
};

template <class T>
using MemberTypes = decltype(visit_members(std::declval<const T&>(), ListTypes()));

/// Room for a T that is never built. Only its members' addresses are used.
template <class T>
union Unbuilt {
  constexpr Unbuilt() : nothing() {}
  constexpr ~Unbuilt() {}
  char nothing;
  T object;
};

template <class T>
inline constinit Unbuilt<T> unbuilt;

template <class Member>
struct Address {
  const Member* pointer;
};

template <std::size_t Index>
struct AddressOfMember {
  template <class... Types>
  constexpr auto operator()(const Types&... members) const {
    const auto* const pointer = std::get<Index>(std::tuple<const Types*...>(&members...));
    return Address<std::remove_pointer_t<decltype(pointer)>>{pointer};
  }
};

template <auto Member>
constexpr std::string_view spelled_address() {
  return __PRETTY_FUNCTION__;
}

/// Empty for a bit-field, which has no address.
template <class T, std::size_t Index>
constexpr std::string_view spelled_member() {
  if constexpr (requires {
                  spelled_address<visit_members(unbuilt<T>.object, AddressOfMember<Index>())>();
                }) {
    return spelled_address<visit_members(unbuilt<T>.object, AddressOfMember<Index>())>();
  } else {
    return {};
  }
}

/// The last identifier in each spelling, or else the member's position.
std::vector<std::string> member_names_in(const std::string_view* spellings, std::size_t count);

template <class T>
const std::vector<std::string>& member_names() {
  static const std::vector<std::string> names =
      []<std::size_t... Index>(std::index_sequence<Index...>) {
        const std::array<std::string_view, sizeof...(Index)> spellings = {
            spelled_member<T, Index>()...};
        return member_names_in(spellings.data(), spellings.size());
      }(std::make_index_sequence<member_count<T>>());
  return names;
}

}  // namespace simcheck::detail::generate
