#include <algorithm>
#include <cmath>
#include <numeric>

#include <simcheck/core/systems/queueing/network/quantiles.hpp>
#include <simcheck/core/systems/queueing/statistics.hpp>

namespace simcheck::queueing::detail {
namespace {

constexpr std::size_t fewest_for_interval = 100;
constexpr std::size_t fewest_for_mser = 20;

double half_width_of(double variance, double degrees_of_freedom, double confidence) {
  if (variance == 0) return 0;
  return student_quantile(degrees_of_freedom, (1 + confidence) / 2) * std::sqrt(variance);
}

}  // namespace

Estimate ratio_of(const Series& numerator, const Series& denominator, const Window& window) {
  const double whole = denominator.between(window.from, window.to);
  if (whole <= 0) return {};
  const double mean = numerator.between(window.from, window.to) / whole;
  const std::size_t kept = window.to - window.from;
  if (!window.with_interval || kept < fewest_for_interval) return {mean};

  const auto n = static_cast<double>(kept);
  const std::size_t size = std::max<std::size_t>(10, static_cast<std::size_t>(std::sqrt(n)));
  const auto b = static_cast<double>(size);
  const bool overlapping = window.batching == Batching::overlapping;
  Sample deviations;
  double squares = 0;
  for (std::size_t start = window.from; start + size <= window.to;
       start += overlapping ? size / 2 : size) {
    // The batch's mean less the overall one, weighted by its length as the estimate itself is. It
    // is defined even for a batch in which a rare class completed nothing.
    const double excess =
        numerator.between(start, start + size) - (mean * denominator.between(start, start + size));
    const double deviation = excess / (whole * b / n);
    deviations.add(deviation);
    squares += deviation * deviation;
  }
  if (!overlapping) return {mean, deviations.estimate(window.confidence).half_width};
  const double variance = b / (n - b) * squares / deviations.size();
  return {mean, half_width_of(variance, 4.0 / 3 * ((n / b) - 1), window.confidence)};
}

std::size_t warm_up_by_mser5(std::span<const double> values) {
  if (values.size() < fewest_for_mser || is_constant(values)) return 0;
  const std::size_t groups = values.size() / 5;
  Sample kept;
  std::size_t best = 0;
  double least = never;
  for (std::size_t cut = groups; cut-- > 0;) {
    const std::span group = values.subspan(5 * cut, 5);
    kept.add(std::accumulate(group.begin(), group.end(), 0.0) / 5);
    const double error = kept.squared_deviations() / (kept.size() * kept.size());
    if (cut < groups / 2 && error <= least) {
      least = error;
      best = cut;
    }
  }
  return 5 * best;
}

bool is_constant(std::span<const double> values) {
  if (values.empty()) return true;
  const auto [least, most] = std::ranges::minmax(values);
  return most - least <= 1e-7 * most;
}

void Sample::add(double value) {
  if (std::isnan(value)) return;
  const double step = value - mean_;
  mean_ += step / ++size_;
  squares_ += step * (value - mean_);
}

Estimate Sample::estimate(double confidence) const {
  if (size_ == 0) return {};
  if (size_ == 1) return {mean_};
  return {mean_, half_width_of(squares_ / (size_ - 1) / size_, size_ - 1, confidence)};
}

}  // namespace simcheck::queueing::detail
