#include <utility>

#include <simcheck/core/kernel/fields/shape.hpp>

namespace simcheck::detail::fields {
namespace {

void allow_any_value(Shape& shape) {
  shape.any_value = shape.prefix.empty();  // Most numbers are no node that exists.
  for (Shape& part : shape.parts) allow_any_value(part);
}

}  // namespace

Shape shape_of_kind(Shape::Kind kind, std::vector<Shape> parts, std::vector<std::string> names) {
  Shape shape;
  shape.kind = kind;
  shape.parts = std::move(parts);
  shape.names = std::move(names);
  return shape;
}

Shape integer_shape(base::Int128 low, base::Int128 high, std::string prefix) {
  Shape shape = shape_of_kind(Shape::Kind::integer);
  shape.low = low;
  shape.high = high;
  shape.prefix = std::move(prefix);
  return shape;
}

Shape marked_shape(Shape shape, Mark mark, base::Int128 low, base::Int128 high, double real_low,
                   double real_high) {
  Shape& bounded = shape.kind == Shape::Kind::nullable ? shape.parts[0] : shape;
  const auto as_held = [&bounded](double bound) {
    return bounded.single ? static_cast<float>(bound) : bound;
  };
  if (mark == Mark::range) {
    bounded.ranged = true;
    bounded.low = low;
    bounded.high = high;
    bounded.real_low = as_held(real_low);
    bounded.real_high = as_held(real_high);
  } else if (mark == Mark::any_value) {
    allow_any_value(shape);
  } else if (mark == Mark::shrinkable) {
    shape.generated = false;
    bounded.low = low;
    bounded.real_low = as_held(real_low);
  } else if (mark == Mark::fixed) {
    shape.generated = false;
    shape.shrunk = false;
  }
  return shape;
}

}  // namespace simcheck::detail::fields
