#pragma once

#include <cstddef>
#include <limits>
#include <memory>
#include <optional>
#include <utility>

#include <simcheck/core/kernel/text/reals.hpp>
#include <simcheck/properties/generate/source/source.hpp>
#include <simcheck/properties/generate/types/kinds.hpp>

// How reals, collections and nullables are put together, for `any` and the explicit generators.
namespace simcheck::detail::generate {

template <std::floating_point T>
T draw_real(Source& source, RealRange range) {
  range.single = std::same_as<T, float>;
  const double number = source.real(range);
  if constexpr (std::same_as<T, float>) {
    return text::narrowed(number);
  } else {
    return number;
  }
}

/// `draw_item` takes the source. A set or a map may end up with fewer items than were drawn for it,
/// but never with fewer than `low`.
template <Collection T, class DrawItem>
T draw_collection(Source& source, const DrawItem& draw_item, base::Int128 low, base::Int128 high) {
  const Source::Compound list = source.list(&type_key<T>, low, high);
  T items;
  if constexpr (Associative<T>) {
    std::size_t attempts = 0;
    for (std::size_t i = 0; i < list.number() || items.size() < low; ++i) {
      const std::size_t before = items.size();
      items.insert(draw_item(source));
      if (items.size() > before) {
        attempts = 0;
      } else {
        source.drop_duplicate(i < list.number() ? 0 : ++attempts);
      }
    }
  } else {
    if constexpr (requires { items.reserve(list.number()); }) items.reserve(list.number());
    for (std::size_t i = 0; i < list.number(); ++i) {
      if constexpr (Sequence<T>) {
        items.push_back(draw_item(source));
      } else if constexpr (ForwardList<T>) {
        items.push_front(draw_item(source));
      } else {
        items.push(draw_item(source));
      }
    }
    if constexpr (ForwardList<T>) items.reverse();
  }
  return items;
}

/// An optional or an owning pointer.
template <class T, class DrawItem>
T draw_nullable(Source& source, const DrawItem& draw_item) {
  const Source::Compound nullable = source.nullable(&type_key<T>);
  if (nullable.number() == 0) return T();
  if constexpr (fields::is_a<T, std::optional>) {
    return T(std::in_place, draw_item(source));
  } else {
    return T(new fields::Pointee<T>(draw_item(source)));
  }
}

}  // namespace simcheck::detail::generate
