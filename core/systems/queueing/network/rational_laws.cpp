// Matrix-exponential laws and rational arrival processes. Their matrices need not describe a Markov
// chain, so there is none to walk: the distribution function is inverted by bisection.

#include <ranges>

#include <simcheck/core/systems/queueing/network/distribution.hpp>
#include <simcheck/core/systems/queueing/network/matrix.hpp>
#include <simcheck/core/systems/queueing/network/refuse.hpp>

namespace simcheck::queueing::law {

using namespace detail;

namespace {

constexpr std::size_t max_rational_order = 32;

class Rational final : public Distribution {
 public:
  Rational(Vector start, const Matrix& h0, Matrix h1)
      : Distribution({}), start_(std::move(start)), h1_(std::move(h1)) {
    const std::optional<Vector> sojourns = divided(start_, scaled(h0, -1));
    facts.mean = sojourns ? sum(*sojourns) : unknown;
    require_positive("the mean", facts.mean);
    tabulate_strides(h0);
    require_density();
    facts.numbers_kept = strides_.size() * h0.size() * h0.size();
  }

  double draw(Cursor& cursor, double /*now*/) const override {
    if (!std::exchange(cursor.begun, true)) cursor.weights = start_;
    const double survival = 1 - cursor.stream.uniform();
    double elapsed = 0;
    for (const auto& stride : std::views::reverse(strides_)) {
      Vector later = times(cursor.weights, stride.decay);
      if (sum(later) < survival) continue;
      cursor.weights = std::move(later);
      elapsed += stride.length;
    }
    const Vector next = times(cursor.weights, h1_);
    // Rounding can land on a zero of the density, which says nothing of what follows.
    cursor.weights = sum(next) > 0 ? scaled({next}, 1 / sum(next)).front() : start_;
    return elapsed;
  }

 private:
  struct Stride {
    double length;
    Matrix decay;  // exp(H0 * length).
  };

  /// Doubles the stride until next to nothing survives it. It squares exp - I, which keeps the
  /// digits that adding I would lose.
  void tabulate_strides(const Matrix& h0) {
    constexpr std::size_t max_strides = 100;
    double length = std::ldexp(1 / norm(h0), -32);
    Matrix change = scaled(h0, length);
    change = plus(change, scaled(times(change, change), 0.5));
    while (strides_.size() < max_strides && std::isfinite(length)) {
      strides_.push_back({length, plus(identity(h0.size()), change)});
      const double survivors = norm(strides_.back().decay);
      if (survivors > 1e12) break;
      if (survivors < 1e-11) return;
      change = plus(scaled(change, 2), times(change, change));
      length *= 2;
    }
    refuse("the matrix does not decay, so the time never ends");
  }

  /// No finite test is complete; this one looks at 1,024 times.
  void require_density() const {
    constexpr std::size_t log_points = 10;
    const Stride& stride = strides_[strides_.size() - 1 - log_points];
    Vector weights = start_;
    for (std::size_t point = 0; point < (std::size_t{1} << log_points); ++point) {
      if (sum(times(weights, h1_)) * facts.mean < -sum_tolerance) {
        refuse("the density is negative at time {:.4g}",
               static_cast<double>(point) * stride.length);
      }
      weights = times(weights, stride.decay);
    }
  }

  Vector start_;
  Matrix h1_;
  std::vector<Stride> strides_;
};

void require_small_square(std::string_view what, const Matrix& matrix, std::size_t order) {
  if (order > max_rational_order) {
    refuse("{} has order {}, past the limit of {}", what, order, max_rational_order);
  }
  require_square(what, matrix, order);
}

}  // namespace

Law matrix_exponential(const Vector& start, const Matrix& generator) {
  require_small_square("the matrix", generator, start.size());
  require_sum_of_one("the starting weights", sum(start));
  Matrix h1;
  for (const Vector& row : generator) h1.push_back(scaled({start}, -sum(row)).front());
  return Law(std::make_shared<Rational>(start, generator, std::move(h1)));
}

Law rational_process(const Matrix& h0, const Matrix& h1) {
  require_small_square("H0", h0, h0.size());
  require_small_square("H1", h1, h0.size());
  const Matrix generator = plus(h0, h1);
  for (const Vector& row : generator) {
    if (std::abs(sum(row)) > sum_tolerance * norm(h0)) refuse("each row of H0 + H1 must sum to 0");
  }
  const std::optional<Vector> phases = stationary(generator);
  if (!phases) refuse("H0 + H1 has no single stationary vector");
  const Vector arrivals = times(*phases, h1);
  require_positive("the rate of arrivals", sum(arrivals));
  return Law(std::make_shared<Rational>(scaled({arrivals}, 1 / sum(arrivals)).front(), h0, h1));
}

}  // namespace simcheck::queueing::law
