#pragma once

#include <limits>
#include <string>
#include <vector>

#include <simcheck/core/kernel/fields/walk.hpp>

namespace simcheck::detail::fields {

/// The values that a plan's type allows, so that compiled code can generate and shrink any plan.
struct Shape {
  enum class Kind : std::uint8_t {
    opaque,    // Left as it is.
    integer,   // From `low` to `high`, written after `prefix`.
    real,      // From `real_low` to `real_high`.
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
  bool ranged = false;     // The bounds are the user's, not the type's.
  bool any_value = false;  // It is generated from the whole of the type's bounds.
  bool single = false;     // A real that is a float.
  base::Int128 low = 0;
  base::Int128 high = std::numeric_limits<std::int64_t>::max();
  double real_low = -std::numeric_limits<double>::infinity();
  double real_high = std::numeric_limits<double>::infinity();
  std::string prefix;
  std::vector<std::string> names;
  std::vector<Shape> parts;
};

Shape shape_of_kind(Shape::Kind kind, std::vector<Shape> parts = {},
                    std::vector<std::string> names = {});
Shape integer_shape(base::Int128 low, base::Int128 high, std::string prefix = {});
Shape marked_shape(Shape shape, Mark mark, base::Int128 low, base::Int128 high, double real_low,
                   double real_high);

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

struct ShapeOf {
  using Kind = Shape::Kind;

  template <class T>
  void marked(const T& sample) const {
    shape = marked_shape(shape_of(sample.field, depth), T::mark, sample.low, sample.high,
                         sample.real_low, sample.real_high);
  }

  void self_coded(const auto& /*sample*/) const {}

  template <class T>
  void structure(const T& sample) const {
    shape = shape_of_kind(Kind::object, {}, field_names<T>());
    for_each_field(sample, [this](const std::string& /*name*/, const auto& field) {
      shape.parts.push_back(shape_of(field, depth + 1));
    });
  }

  /// Words and Values stay opaque.
  template <class T>
  void scalar(const T& /*sample*/) const {
    if constexpr (std::same_as<T, bool>) {
      shape = shape_of_kind(Kind::choice, {}, {"false", "true"});
    } else if constexpr (std::integral<T>) {
      shape = integer_shape(std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
    } else if constexpr (std::is_enum_v<T>) {
      const std::vector<std::string>& names = enumerator_names<T>();
      if (!names.empty()) shape = shape_of_kind(Kind::choice, {}, names);
    } else if constexpr (std::floating_point<T>) {
      shape = shape_of_kind(Kind::real);
      shape.single = std::same_as<T, float>;
    } else if constexpr (std::same_as<T, std::string>) {
      shape = shape_of_kind(Kind::text);
    }
  }
  void scalar(Instant sample) const { scalar(sample.ticks); }
  void scalar(NodeId /*sample*/) const {
    shape = integer_shape(1, std::numeric_limits<std::uint32_t>::max(), "n");
  }

  template <class T>
  void nullable(const T& /*sample*/) const {
    Shape inner = shape_of_default<Pointee<T>>(depth);
    if constexpr (Nullable<Pointee<T>>) inner = shape_of_kind(Kind::tuple, {inner});
    shape = shape_of_kind(Kind::nullable, {inner});
  }

  template <class... Types>
  void variant(const std::variant<Types...>& /*sample*/) const {
    shape = shape_of_kind(Kind::variant, {alternative_shape<Types>(depth)...},
                          variant_tags<std::variant<Types...>>());
  }

  template <class T>
  void container([[maybe_unused]] const T& sample) const {
    if constexpr (FixedSize<T>) {
      tuple(sample);
    } else {
      shape = shape_of_kind(Kind::list, {shape_of_default<typename ElementOf<T>::Type>(depth)});
    }
  }

  void tuple(const auto& sample) const {
    shape = shape_of_kind(Kind::tuple);
    std::apply(
        [&](const auto&... items) { (shape.parts.push_back(shape_of(items, depth + 1)), ...); },
        sample);
  }

  void empty() const { shape = shape_of_kind(Kind::object); }

  Shape& shape;
  int depth;
};

template <class T>
Shape shape_of([[maybe_unused]] const T& sample, int depth) {
  Shape shape;
  // A time point in a plan keeps its default, and a generated heap would not be in heap order.
  if constexpr (!is_a<T, std::chrono::time_point> && (!Adaptor<T> || HasFields<T>)) {
    if (depth <= max_shape_depth) walk(ShapeOf{shape, depth}, sample);
  }
  return shape;
}

}  // namespace simcheck::detail::fields
