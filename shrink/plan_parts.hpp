#pragma once

#include <cstddef>
#include <vector>

#include <simcheck/core/kernel/fields/shape.hpp>
#include <simcheck/core/kernel/fields/value.hpp>

namespace simcheck::detail::shrink {

/// A place in a plan. The same field of each element of a list has the same `shape`.
struct PlanPart {
  std::vector<std::size_t> path;
  const fields::Shape* shape = nullptr;

  template <class Plan>
  Plan& in(Plan& plan) const {
    Plan* value = &plan;
    for (const std::size_t index : path) value = &value->items[index];
    return *value;
  }
};

/// Each part before those within it. The plan must be complete.
std::vector<PlanPart> shrinkable_parts(const Value& plan, const fields::Shape& shape);

base::Int128 integer_of(const Value& value, const fields::Shape& shape);
base::Int128 simplest_integer(const fields::Shape& shape);

/// The position of a choice or a variant's tag among the shape's names.
std::size_t alternative_of(const Value& value, const fields::Shape& shape);

}  // namespace simcheck::detail::shrink
