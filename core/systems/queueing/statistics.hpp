#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <simcheck/core/systems/queueing/simulate.hpp>

namespace simcheck::queueing::detail {

/// A running total, as it stood at each observation. It takes no memory while it is 0.
class Series {
 public:
  /// Observations come in order.
  void record(std::size_t observation, double total) {
    if (total == 0 && totals_.empty()) return;
    totals_.resize(observation);
    totals_.push_back(total);
  }

  double operator[](std::size_t observation) const {
    return totals_.empty() ? 0 : totals_[observation];
  }
  [[nodiscard]] double between(std::size_t from, std::size_t to) const {
    return (*this)[to] - (*this)[from];
  }

 private:
  std::vector<double> totals_;
};

/// The observations that an estimate rests on, and how to find its interval.
struct Window {
  std::size_t from = 0;
  std::size_t to = 0;
  Batching batching = Batching::overlapping;
  double confidence = 0.95;
  bool with_interval = true;
};

/// The growth of one total over that of another, such as an integral over the time, with an
/// interval from batch means if the window has at least 100 observations.
Estimate ratio_of(const Series& numerator, const Series& denominator, const Window& window);

/// How many of the first values MSER-5 discards.
std::size_t warm_up_by_mser5(std::span<const double> values);

/// But for rounding.
bool is_constant(std::span<const double> values);

/// Independent estimates of one quantity, by Welford's method. NaN is no estimate.
class Sample {
 public:
  void add(double value);
  [[nodiscard]] double size() const { return size_; }
  [[nodiscard]] double squared_deviations() const { return squares_; }
  [[nodiscard]] Estimate estimate(double confidence) const;

 private:
  double size_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

}  // namespace simcheck::queueing::detail
