#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <simcheck/core/systems/queueing/simulate.hpp>

namespace simcheck::queueing::detail::estimation {

/// A running total, as it stood at each observation. Only its changes take memory, since in a large
/// network most totals seldom change.
class Series {
 public:
  /// Observations come in order.
  void record(std::size_t observation, double total);

  /// Forgets every odd observation, and any past `last`, and numbers the rest anew.
  void keep_even(std::size_t last);

  double operator[](std::size_t observation) const;
  [[nodiscard]] double between(std::size_t from, std::size_t to) const {
    return (*this)[to] - (*this)[from];
  }

 private:
  std::vector<std::uint16_t> observations_;  // At which the total had changed.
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

/// How many of so many observations make a batch.
std::size_t batch_size(std::size_t observations);

/// How many of the first values MSER-5 discards, up to one part in `parts` of them.
std::size_t warm_up_by_mser5(std::span<const double> values, std::size_t parts = 2);

/// The same, unless MSER-5 would discard over a quarter of a series that is steady without that.
std::size_t warm_up_of(std::span<const double> values);

/// How many times as long a run should be for batch means of this series to be nearly independent.
/// It is 1 unless neighbouring batches are plainly correlated.
double lengthening_for(std::span<const double> values);

/// Whether all the values are equal but for rounding.
bool is_constant(std::span<const double> values);

/// Adds the counts and the jobs present of one row to those of another.
void add_counts(Row& sum, const Row& row);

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

}  // namespace simcheck::queueing::detail::estimation
