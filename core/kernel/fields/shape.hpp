#pragma once

#include <limits>
#include <string>
#include <vector>

#include <simcheck/core/kernel/fields/fields.hpp>

namespace simcheck::detail::fields {

/// The values that a plan's type allows, so that compiled code can generate and shrink any plan.
struct Shape {
  enum class Kind : std::uint8_t {
    opaque,    // Left as it is.
    integer,   // From `low` to `high`, written after `prefix`.
    real,      // Likewise, with fractions.
    choice,    // One of `names`, the simplest first.
    text,      // Of a length from `low` to `high`.
    list,      // Of `parts[0]`, likewise.
    tuple,     // A list of exactly `parts`.
    object,    // `parts` under `names`.
    nullable,  // Nil, or `parts[0]`.
    variant,   // One of `parts`, tagged by `names`.
  };

  Kind kind = Kind::opaque;
  bool generated = true;
  bool shrunk = true;
  bool ranged = false;  // The bounds are the user's, not the type's.
  base::Int128 low = 0;
  base::Int128 high = std::numeric_limits<std::int64_t>::max();
  std::string prefix;
  std::vector<std::string> names;
  std::vector<Shape> parts;
};

Shape shape_of_kind(Shape::Kind kind, std::vector<Shape> parts = {},
                    std::vector<std::string> names = {});
Shape integer_shape(base::Int128 low, base::Int128 high, std::string prefix = {});
Shape marked_shape(Shape shape, Mark mark, base::Int128 low, base::Int128 high);

/// A recursive type's shape is cut off here.
inline constexpr int max_shape_depth = 12;

template <class T>
Shape shape_of(const T& sample, int depth = 0);

/// Elements have no sample of their own, so a default one stands in.
template <class T>
Shape shape_of_default(int depth) {
  if constexpr (std::default_initializable<T>) {
    return shape_of(T{}, depth + 1);
  } else {
    return {};
  }
}

template <class T>
Shape alternative_shape(int depth) {
  Shape shape = shape_of_default<T>(depth);
  return Struct<T> ? shape : shape_of_kind(Shape::Kind::object, {shape}, {"value"});
}

template <class T>
Shape shape_of([[maybe_unused]] const T& sample, int depth) {
  using enum Shape::Kind;
  if (depth > max_shape_depth) return {};
  if constexpr (IsMarked<T>) {
    return marked_shape(shape_of(sample.field, depth), T::mark, sample.low, sample.high);
  } else if constexpr (SelfCoded<T>) {
    return {};
  } else if constexpr (HasFields<T>) {
    Shape shape = shape_of_kind(object, {}, field_names<T>());
    for_each_field(sample, [&](const std::string& /*name*/, const auto& field) {
      shape.parts.push_back(shape_of(field, depth + 1));
    });
    return shape;
  } else if constexpr (std::same_as<T, bool>) {
    return shape_of_kind(choice, {}, {"false", "true"});
  } else if constexpr (std::integral<T>) {
    return integer_shape(std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
  } else if constexpr (std::is_enum_v<T>) {
    return shape_of_kind(enumerator_names<T>().empty() ? opaque : choice, {},
                         enumerator_names<T>());
  } else if constexpr (std::floating_point<T>) {
    return shape_of_kind(real);
  } else if constexpr (std::same_as<T, std::string>) {
    return shape_of_kind(text);
  } else if constexpr (std::same_as<T, Instant>) {
    return shape_of_default<Ticks>(depth);
  } else if constexpr (std::same_as<T, NodeId>) {
    return integer_shape(1, std::numeric_limits<std::uint32_t>::max(), "n");
  } else if constexpr (std::same_as<T, Random>) {
    return shape_of_default<std::uint64_t>(depth);
  } else if constexpr (is_a<T, std::chrono::duration>) {
    return shape_of_default<typename T::rep>(depth);
  } else if constexpr (Nullable<T>) {
    Shape inner = shape_of_default<Pointee<T>>(depth);
    return shape_of_kind(nullable, {Nullable<Pointee<T>> ? shape_of_kind(tuple, {inner}) : inner});
  } else if constexpr (is_a<T, std::variant>) {
    return [depth]<class... Types>(const std::variant<Types...>*) {
      return shape_of_kind(variant, {alternative_shape<Types>(depth)...}, variant_tags<T>());
    }(&sample);
  } else if constexpr (FixedSize<T>) {
    return std::apply(
        [depth](const auto&... items) {
          return shape_of_kind(tuple, {shape_of(items, depth + 1)...});
        },
        sample);
  } else if constexpr (Container<T>) {
    return shape_of_kind(list, {shape_of_default<typename ElementOf<T>::Type>(depth)});
  } else {
    return shape_of_kind(std::is_empty_v<T> ? object : opaque);
  }
}

}  // namespace simcheck::detail::fields
