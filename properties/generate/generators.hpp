#pragma once

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <simcheck/properties/generate/combinators.hpp>

// The public generators. docs/reference/generators.md describes each, with how it shrinks.
namespace simcheck::gen {

/// Any value of the type: see `Arbitrary` for one that is not ordinary.
template <class T>
auto any() {
  return detail::generate::Any<std::remove_cv_t<T>>();
}

/// From `low` to `high`, both included. The values have the bounds' common type.
template <class Low, class High>
  requires std::is_arithmetic_v<Low> && std::is_arithmetic_v<High>
auto between(Low low, High high) {
  using T = std::common_type_t<Low, High>;
  if constexpr (std::floating_point<T>) {
    return detail::generate::RealsBetween<T>{static_cast<T>(low), static_cast<T>(high)};
  } else {
    return detail::generate::IntegersBetween<T>{low, high};
  }
}

template <class G, class Function>
auto map(G generator, Function function) {
  return detail::generate::Map<G, Function>{std::move(generator), std::move(function)};
}

template <class LowCount, class LowUnit, class HighCount, class HighUnit>
auto between(std::chrono::duration<LowCount, LowUnit> low,
             std::chrono::duration<HighCount, HighUnit> high) {
  using T = std::common_type_t<decltype(low), decltype(high)>;
  return gen::map(gen::between(T(low).count(), T(high).count()),
                  [](typename T::rep count) { return T(count); });
}

/// The values that `keeps` returns true for. After 100 others in a row, the run is rejected.
template <class G, class Predicate>
auto filter(G generator, Predicate keeps, const char* file = __builtin_FILE(),
            int line = __builtin_LINE()) {
  return detail::generate::Filter<G, Predicate>{std::move(generator), std::move(keeps), file, line};
}

/// Draws a value, and then one from the generator that `function` returns for it.
template <class G, class Function>
auto flat_map(G generator, Function function) {
  return detail::generate::FlatMap<G, Function>{std::move(generator), std::move(function)};
}

/// One of the values, of which the first is the simplest.
template <class Values>
auto element_of(const Values& values) {
  using T = std::remove_cvref_t<decltype(*std::begin(values))>;
  return detail::generate::ElementOf<T>{{std::begin(values), std::end(values)}};
}

template <class T>
auto element_of(std::initializer_list<T> values) {
  return detail::generate::ElementOf<T>{values};
}

template <class T>
auto just(T value) {
  return gen::element_of({std::move(value)});
}

/// A value from one of the generators, of which the first is the simplest. The values have the type
/// T, or else the generators' common type.
template <class T = void, class First, class... Others>
auto one_of(First first, Others... others) {
  return detail::generate::OneOf<T, First, Others...>{{std::move(first), std::move(others)...}};
}

/// `T(...)` or `T{...}` of one value from each generator.
template <class T, class... Generators>
auto construct(Generators... generators) {
  return detail::generate::Construct<T, Generators...>{{std::move(generators)...}};
}

template <class... Generators>
auto tuple_of(Generators... generators) {
  return gen::construct<std::tuple<detail::generate::ResultOf<Generators>...>>(
      std::move(generators)...);
}

template <class First, class Second>
auto pair_of(First first, Second second) {
  using detail::generate::ResultOf;
  return gen::construct<std::pair<ResultOf<First>, ResultOf<Second>>>(std::move(first),
                                                                      std::move(second));
}

template <class G>
auto optional_of(G generator) {
  return detail::generate::OptionalOf<G>{std::move(generator)};
}

/// Any container of the standard library's kind, with from `least` to `most` items.
template <class Container, class G>
auto container_of(G items, detail::generate::Length least = 0,
                  detail::generate::Length most = detail::generate::unbounded) {
  return detail::generate::CollectionOf<Container, G>{std::move(items), least, most};
}

template <class G>
auto vector_of(G items, detail::generate::Length least = 0,
               detail::generate::Length most = detail::generate::unbounded) {
  return gen::container_of<std::vector<detail::generate::ResultOf<G>>>(std::move(items), least,
                                                                       most);
}

template <class G>
auto set_of(G items, detail::generate::Length least = 0,
            detail::generate::Length most = detail::generate::unbounded) {
  return gen::container_of<std::set<detail::generate::ResultOf<G>>>(std::move(items), least, most);
}

template <class Keys, class Values>
auto map_of(Keys keys, Values values, detail::generate::Length least = 0,
            detail::generate::Length most = detail::generate::unbounded) {
  using detail::generate::ResultOf;
  return gen::container_of<std::map<ResultOf<Keys>, ResultOf<Values>>>(
      gen::pair_of(std::move(keys), std::move(values)), least, most);
}

template <std::size_t Size, class G>
auto array_of(G items) {
  return gen::map(gen::vector_of(std::move(items), Size, Size), [](auto drawn) {
    return [&drawn]<std::size_t... Index>(std::index_sequence<Index...>) {
      return std::array<detail::generate::ResultOf<G>, Size>{std::move(drawn[Index])...};
    }(std::make_index_sequence<Size>());
  });
}

/// A `std::string` of valid UTF-8, with from `least` to `most` code points.
inline auto text(detail::generate::Length least = 0,
                 detail::generate::Length most = detail::generate::unbounded) {
  return detail::generate::Text{std::nullopt, least, most};
}

/// The same from an alphabet, whose first character is the simplest.
template <std::convertible_to<std::string_view> Characters>
auto text(const Characters& alphabet, detail::generate::Length least = 0,
          detail::generate::Length most = detail::generate::unbounded) {
  return detail::generate::Text{std::string(std::string_view(alphabet)), least, most};
}

/// A `std::vector<std::uint8_t>`. With `bytes<std::string>()`, a string of any bytes.
template <class Container = std::vector<std::uint8_t>>
auto bytes(detail::generate::Length least = 0,
           detail::generate::Length most = detail::generate::unbounded) {
  return detail::generate::Bytes<Container>{least, most};
}

/// A leaf, or a value from the generator that `branch` returns. That is called once, with a
/// generator of the whole. The values have the type T, or else the leaves' type.
template <class T = void, class Leaf, class Branch>
auto recursive(Leaf leaf, const Branch& branch) {
  using Type = std::conditional_t<std::is_void_v<T>, detail::generate::ResultOf<Leaf>, T>;
  return detail::generate::make_recursive<Type>(std::move(leaf), branch);
}

}  // namespace simcheck::gen
