#pragma once

#include <cstddef>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

namespace simcheck::queueing {
namespace detail {
class Distribution;
}

inline constexpr double never = std::numeric_limits<double>::infinity();

/// A list of rows.
using Matrix = std::vector<std::vector<double>>;

/// The law of a time or a count. It is immutable and cheap to copy; the default is no law at all.
class Law {
 public:
  Law() = default;
  explicit Law(std::shared_ptr<const detail::Distribution> distribution)
      : distribution_(std::move(distribution)) {}

  explicit operator bool() const { return distribution_ != nullptr; }

  /// In the long run; NaN for a law that varies with time and has no known mean.
  [[nodiscard]] double mean() const;

  const detail::Distribution* operator->() const { return distribution_.get(); }

 private:
  std::shared_ptr<const detail::Distribution> distribution_;
};

/// The pieces of time in which a varying law's parameters are constant.
struct Segments {
  std::vector<double> breakpoints;  // One more than there are segments.
  bool cyclic = true;               // Otherwise nothing happens after the last.
};

/// Each of these throws InputError if its parameters are impossible.
namespace law {

Law immediate();
Law deterministic(double value);
Law exponential(double rate);
Law uniform(double low, double high);
Law erlang(std::size_t phases, double rate_of_each);
Law hyperexponential(const std::vector<double>& probabilities, const std::vector<double>& rates);
/// `finishing` is the probability of ending after each phase.
Law coxian(const std::vector<double>& rates, const std::vector<double>& finishing);
Law phase_type(const std::vector<double>& start, const Matrix& generator);
Law matrix_exponential(const std::vector<double>& start, const Matrix& generator);
Law gamma(double shape, double scale);
Law weibull(double shape, double scale);
Law pareto(double shape, double minimum);
/// The parameters are those of the logarithm.
Law lognormal(double mu, double sigma);
/// Given that the draw is positive, so its own mean is above `mean`.
Law truncated_normal(double mean, double deviation);

/// On 1, 2, and so on.
Law geometric(double probability);
Law bernoulli(double probability);
Law binomial(std::size_t trials, double probability);
Law poisson(double mean);
Law discrete_uniform(std::size_t low, std::size_t high);
/// On 1 to `items`.
Law zipf(double exponent, std::size_t items);
/// Without values, on 1, 2, and so on.
Law discrete(const std::vector<double>& probabilities, std::vector<double> values = {});

// Markovian processes, whose phase carries over from one draw to the next.
Law map(const Matrix& d0, const Matrix& d1);
Law mmpp2(double rate0, double rate1, double leaving0, double leaving1);
Law discrete_map(const Matrix& d0, const Matrix& d1);
/// An arrival by `marks[k]` has the source's `marked_classes[k]`.
Law marked_map(const Matrix& d0, const std::vector<Matrix>& marks);
/// An arrival by `batches[k]` brings k + 1 jobs.
Law batch_map(const Matrix& d0, const std::vector<Matrix>& batches);
Law rational_process(const Matrix& h0, const Matrix& h1);

// Laws that vary with time. Each list has an entry for each segment.
Law varying_poisson(const Segments& segments, const std::vector<double>& rates);
Law varying_map(const Segments& segments, const std::vector<Matrix>& d0,
                const std::vector<Matrix>& d1);
Law varying_phase_type(const Segments& segments, const Matrix& starts,
                       const std::vector<Matrix>& generators);

/// These numbers in order, starting over at the end. An interval of `never` ends a source.
Law trace(std::vector<double> values);

}  // namespace law
}  // namespace simcheck::queueing
