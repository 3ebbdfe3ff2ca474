#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/gamma.hpp>

#include <simcheck/core/systems/queueing/network/quantiles.hpp>

namespace simcheck::queueing::detail {
namespace {

// By default Boost works in long double, which is slower and differs between processors.
using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

}  // namespace

double normal_quantile(double probability) {
  return quantile(boost::math::normal_distribution<double, InDoubles>(), probability);
}

double student_quantile(double degrees_of_freedom, double probability) {
  return quantile(boost::math::students_t_distribution<double, InDoubles>(degrees_of_freedom),
                  probability);
}

double gamma_quantile(double shape, double probability) {
  return boost::math::gamma_p_inv(shape, probability, InDoubles());
}

}  // namespace simcheck::queueing::detail
