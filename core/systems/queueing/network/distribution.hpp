#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <simcheck/core/systems/queueing/network/law.hpp>
#include <simcheck/core/systems/queueing/network/stream.hpp>

namespace simcheck::queueing::detail {

inline constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
inline constexpr std::size_t max_phases = 128;
inline constexpr std::size_t max_table = 10'000'000;

/// How far a sum of probabilities may be from 1. JMT keeps some in single precision.
inline constexpr double sum_tolerance = 1e-6;

/// Where one user of a law stands in it.
struct Cursor {
  Stream stream;
  bool begun = false;
  std::size_t position = 0;     // A phase, or a place in a trace.
  std::size_t mark = 1;         // Of the last draw, from 1.
  std::vector<double> weights;  // What stands for the phase of a rational process.
};

class Distribution {
 public:
  enum class Marks : std::uint8_t { none, classes, batches };

  struct Facts {
    double mean = unknown;
    bool whole = false;  // Every draw is a whole number, from `least` to `most`.
    double least = 0;
    double most = never;
    bool poisson_in_time = false;  // NHPP.
    bool tied_to_clock = false;    // PHt: a draw is a length of time, not an amount of work.
    Marks marks = Marks::none;
    std::vector<double> mark_shares = {1};
    std::size_t numbers_kept = 0;  // So that a reader can bound the memory that a file claims.
  };

  explicit Distribution(Facts known) : facts(std::move(known)) {}
  Distribution(const Distribution&) = delete;
  Distribution& operator=(const Distribution&) = delete;
  virtual ~Distribution() = default;

  virtual double draw(Cursor& cursor, double now) const = 0;

  Facts facts;
};

/// Draws an index in proportion to weights.
class WeightedChoice {
 public:
  void add(double weight) { sums_.push_back(total() + weight); }
  [[nodiscard]] double total() const { return sums_.empty() ? 0 : sums_.back(); }

  /// Requires a positive total.
  std::size_t draw(Stream& stream) const {
    if (sums_.size() == 1) return 0;
    const double point = stream.uniform() * total();
    return static_cast<std::size_t>(std::upper_bound(sums_.begin(), sums_.end() - 1, point) -
                                    sums_.begin());
  }

 private:
  std::vector<double> sums_;
};

// Each refuses what is not so, calling it `what`.
void require_positive(std::string_view what, double value);
void require_not_negative(std::string_view what, double value);
void require_probability(std::string_view what, double value);
void require_sum_of_one(std::string_view what, double sum);

/// For probabilities, which must sum to 1.
WeightedChoice weighted_choice_of(const std::vector<double>& probabilities);

}  // namespace simcheck::queueing::detail
