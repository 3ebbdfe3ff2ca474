#pragma once

#include <optional>
#include <string>
#include <string_view>

// Real numbers as text that keeps every bit.
//
// Real is float, double or long double. The templates are not constrained, since g++ and clang
// would then give their compiled forms different names.
namespace simcheck::detail::text {

/// The shortest decimal that reads back as the same number, or `inf`, `nan` or their negatives. A
/// NaN with a payload shows its fraction bits, as a double has them: `nan(0x8000000000123)`. A long
/// double that no double equals is written in hexadecimal.
template <class Real>
std::string real_text(Real number);

template <class Real>
std::optional<Real> parse_real(std::string_view text);

/// Conversions that keep the bits of a NaN, which a cast would make quiet.
double widened(float number);
float narrowed(double number);

}  // namespace simcheck::detail::text
