#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/queueing/estimation/statistics.hpp>
#include <simcheck/core/systems/queueing/network/quantiles.hpp>

namespace simcheck::queueing::detail::estimation {
namespace {

constexpr std::size_t fewest_for_interval = 100;
constexpr std::size_t fewest_for_mser = 20;

double half_width_of(double variance, double degrees_of_freedom, double confidence) {
  if (variance == 0) return 0;
  return student_quantile(degrees_of_freedom, (1 + confidence) / 2) * std::sqrt(variance);
}

}  // namespace

void Series::record(std::size_t observation, double total) {
  SIMCHECK_ASSERT(observation <= UINT16_MAX &&
                  (observations_.empty() || observations_.back() < observation));
  if (total == (totals_.empty() ? 0 : totals_.back())) return;
  observations_.push_back(static_cast<std::uint16_t>(observation));
  totals_.push_back(total);
}

void Series::keep_even(std::size_t last) {
  Series even;
  for (std::size_t i = 1; !totals_.empty() && 2 * i <= last; ++i) even.record(i, (*this)[2 * i]);
  *this = std::move(even);
}

double Series::operator[](std::size_t observation) const {
  const auto changes = std::ranges::upper_bound(observations_, observation) - observations_.begin();
  return changes == 0 ? 0 : totals_[static_cast<std::size_t>(changes) - 1];
}

std::size_t batch_size(std::size_t observations) {
  return std::max<std::size_t>(10, static_cast<std::size_t>(std::sqrt(observations)));
}

Estimate ratio_of(const Series& numerator, const Series& denominator, const Window& window) {
  const double whole = denominator.between(window.from, window.to);
  if (whole <= 0) return {};
  const double mean = numerator.between(window.from, window.to) / whole;
  const std::size_t kept = window.to - window.from;
  if (!window.with_interval || kept < fewest_for_interval) return {mean};

  const auto n = static_cast<double>(kept);
  const std::size_t size = batch_size(kept);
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

std::size_t warm_up_by_mser5(std::span<const double> values, std::size_t parts) {
  if (values.size() < fewest_for_mser || is_constant(values)) return 0;
  const std::size_t groups = values.size() / 5;
  Sample kept;
  std::size_t best = 0;
  double least = never;
  for (std::size_t cut = groups; cut-- > 0;) {
    const std::span group = values.subspan(5 * cut, 5);
    kept.add(std::accumulate(group.begin(), group.end(), 0.0) / 5);
    const double error = kept.squared_deviations() / (kept.size() * kept.size());
    if (cut < groups / parts && error <= least) {
      least = error;
      best = cut;
    }
  }
  return 5 * best;
}

// In a steady series the minimum of MSER-5 falls late now and then, just after some long queue.
// Cutting there would bias the means downwards, and call a good run too short.
std::size_t warm_up_of(std::span<const double> values) {
  const std::size_t cut = warm_up_by_mser5(values);
  if (4 * cut <= values.size()) return cut;
  const std::size_t early = warm_up_by_mser5(values, 4);
  return lengthening_for(values.subspan(early)) > 1 ? cut : early;
}

// Quarters of a batch are tested, since four times as many give a far sharper test. If correlation
// decays exponentially, 0.4 between neighbouring quarters means that whole batches understate the
// variance by a sixth, so that a 95% interval covers 93%. With few quarters the limit is 4.5
// standard errors instead, so that a thousand stations raise no false alarm.
double lengthening_for(std::span<const double> values) {
  if (values.size() < fewest_for_interval) return 1;
  const std::size_t size = batch_size(values.size()) / 4;
  std::vector<double> sums(values.size() / size);
  for (std::size_t i = 0; i < sums.size() * size; ++i) sums[i / size] += values[i];
  const auto count = static_cast<double>(sums.size());
  const double mean = std::accumulate(sums.begin(), sums.end(), 0.0) / count;
  double squares = 0;
  double products = 0;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    squares += (sums[i] - mean) * (sums[i] - mean);
    if (i > 0) products += (sums[i] - mean) * (sums[i - 1] - mean);
  }
  // A network without chance may beat slowly against the observations, by next to nothing.
  if (std::sqrt(squares / count) <= 1e-3 * mean) return 1;
  const double correlation = products / squares;
  if (correlation <= std::max(0.4, 4.5 / std::sqrt(count))) return 1;
  return 2 / (1 - std::min(correlation, 0.98));  // This brings it to about 0.2.
}

bool is_constant(std::span<const double> values) {
  if (values.empty()) return true;
  const auto [least, most] = std::ranges::minmax(values);
  return most - least <= 1e-7 * most;
}

void add_counts(Row& sum, const Row& row) {
  for (const auto count : {&Counts::arrivals, &Counts::completions, &Counts::dropped,
                           &Counts::balked, &Counts::reneged, &Counts::removed}) {
    sum.counts.*count += row.counts.*count;
  }
  sum.present += row.present;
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

}  // namespace simcheck::queueing::detail::estimation
