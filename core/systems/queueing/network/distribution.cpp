#include <simcheck/core/systems/queueing/network/distribution.hpp>
#include <simcheck/core/systems/queueing/network/refuse.hpp>

namespace simcheck::queueing {

double Law::mean() const { return distribution_ ? distribution_->facts.mean : detail::unknown; }

namespace detail {

void require_positive(std::string_view what, double value) {
  if (!std::isfinite(value) || value <= 0) {
    refuse("{} must be positive and finite, not {}", what, value);
  }
}

void require_not_negative(std::string_view what, double value) {
  if (!std::isfinite(value) || value < 0) {
    refuse("{} must be finite and not negative, not {}", what, value);
  }
}

void require_probability(std::string_view what, double value) {
  if (std::isnan(value) || value < 0 || value > 1 + sum_tolerance) {
    refuse("{} must be from 0 to 1, not {}", what, value);
  }
}

void require_sum_of_one(std::string_view what, double sum) {
  if (std::isnan(sum) || std::abs(sum - 1) > sum_tolerance) {
    refuse("{} sum to {:.9g}, not to 1", what, sum);
  }
}

WeightedChoice weighted_choice_of(const std::vector<double>& probabilities) {
  WeightedChoice choice;
  for (const double probability : probabilities) {
    require_probability("a probability", probability);
    choice.add(probability);
  }
  require_sum_of_one("the probabilities", choice.total());
  return choice;
}

}  // namespace detail
}  // namespace simcheck::queueing
