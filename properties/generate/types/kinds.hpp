#pragma once

#include <bitset>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <iosfwd>
#include <type_traits>
#include <utility>

#include <simcheck/core/kernel/fields/fields.hpp>
#include <simcheck/properties/generate/types/aggregates.hpp>

// The kinds of ordinary type that are generated and shown, beyond those that field lists know.
namespace simcheck::detail::generate {

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool> && sizeof(T) <= 8;

template <class T>
inline constexpr bool is_bitset = false;
template <std::size_t Size>
inline constexpr bool is_bitset<std::bitset<Size>> = true;

template <class T>
concept TupleLike = requires { std::tuple_size<T>::value; };

template <class T>
concept StdArray = TupleLike<T> && requires(T& array) { array.data(); };

/// `std::complex`, without its heavy header.
template <class T>
concept Complex = requires(const T& number) { T(number.real(), number.imag()); };

template <class T>
using ItemOf = typename fields::ElementOf<T>::Type;

template <class T>
concept Sequence = requires(T& items, ItemOf<T> item) { items.push_back(std::move(item)); };

template <class T>
concept Associative =
    fields::Keyed<T> && requires(T& items, ItemOf<T> item) { items.insert(std::move(item)); };

template <class T>
concept ForwardList = requires(T& items) { items.before_begin(); };

template <class T>
concept Adaptor = fields::Adaptor<T> && requires(T& items) { items.pop(); };

/// What can be built by adding items one at a time.
template <class T>
concept Collection = requires { typename T::value_type; } && std::default_initializable<T> &&
                     (Sequence<T> || Associative<T> || ForwardList<T> || Adaptor<T>);

}  // namespace simcheck::detail::generate
