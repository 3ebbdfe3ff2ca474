#pragma once

// Boost.Math, out of sight because its headers take many seconds to compile.
namespace simcheck::queueing::detail {

double normal_quantile(double probability);
double student_quantile(double degrees_of_freedom, double probability);

/// Of scale 1.
double gamma_quantile(double shape, double probability);

}  // namespace simcheck::queueing::detail
