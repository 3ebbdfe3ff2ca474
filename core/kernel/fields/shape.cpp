#include <utility>

#include <simcheck/core/kernel/fields/shape.hpp>

namespace simcheck::detail::fields {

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

Shape marked_shape(Shape shape, Mark mark, base::Int128 low, base::Int128 high) {
  Shape& bounded = shape.kind == Shape::Kind::nullable ? shape.parts[0] : shape;
  if (mark == Mark::range) {
    bounded.ranged = true;
    bounded.low = low;
    bounded.high = high;
  } else if (mark == Mark::shrinkable) {
    shape.generated = false;
    bounded.low = low;
  } else if (mark == Mark::fixed) {
    shape.generated = false;
    shape.shrunk = false;
  }
  return shape;
}

}  // namespace simcheck::detail::fields
