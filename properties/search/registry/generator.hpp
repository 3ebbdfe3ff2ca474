#pragma once

#include <cstdint>

#include <simcheck/core/kernel/fields/shape.hpp>

namespace simcheck::detail::registry {

/// A random value of a shape. Parts that are not generated are as in `standard`. A number with a
/// range takes any value in it; other numbers, and lengths, grow with `size`.
Value generate_value(const fields::Shape& shape, const Value& standard, std::uint64_t seed,
                     int size);

}  // namespace simcheck::detail::registry
