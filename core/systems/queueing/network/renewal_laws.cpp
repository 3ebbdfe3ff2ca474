// Laws whose draws are independent, and traces.

#include <numbers>
#include <numeric>

#include <simcheck/core/systems/queueing/network/distribution.hpp>
#include <simcheck/core/systems/queueing/network/quantiles.hpp>
#include <simcheck/core/systems/queueing/network/refuse.hpp>

namespace simcheck::queueing::law {

using namespace detail;

namespace {

using Facts = Distribution::Facts;

constexpr double max_count_parameter = 1e9;

template <class Draw>
Law drawn_by(Facts facts, Draw draw) {
  class Drawn final : public Distribution {
   public:
    Drawn(Facts known, Draw how) : Distribution(std::move(known)), draw_(std::move(how)) {}
    double draw(Cursor& cursor, double /*now*/) const override { return draw_(cursor); }

   private:
    Draw draw_;
  };
  return Law(std::shared_ptr<const Distribution>(new Drawn(std::move(facts), std::move(draw))));
}

Facts facts_of(const std::vector<double>& values, double mean) {
  const auto [least, most] = std::ranges::minmax(values);
  const auto is_whole = [](double value) { return value == std::floor(value); };
  return {.mean = mean,
          .whole = std::ranges::all_of(values, is_whole),
          .least = least,
          .most = most,
          .numbers_kept = 2 * values.size()};
}

/// The weights need not sum to 1.
Law tabulated(const std::vector<double>& weights, std::vector<double> values) {
  WeightedChoice choice;
  for (const double weight : weights) choice.add(weight);
  const double moment = std::inner_product(weights.begin(), weights.end(), values.begin(), 0.0);
  Facts facts = facts_of(values, moment / choice.total());
  return drawn_by(std::move(facts),
                  [choice = std::move(choice), values = std::move(values)](Cursor& cursor) {
                    return values[choice.draw(cursor.stream)];
                  });
}

std::vector<double> counting_from(double first, std::size_t count) {
  std::vector<double> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

/// A law on whole numbers with a single peak, tabulated as far from it as a draw can reach.
/// `ratio(k)` is P(k + 1) / P(k).
template <class Ratio>
Law around_mode(double mode, const Ratio& ratio) {
  constexpr double negligible = 1e-18;
  std::vector<double> weights{1};
  double first = mode;
  while (first > 0 && weights.back() > negligible) {
    weights.push_back(weights.back() / ratio(--first));
  }
  std::ranges::reverse(weights);
  double last = mode;
  while (weights.back() * ratio(last) > negligible) {
    weights.push_back(weights.back() * ratio(last++));
  }
  return tabulated(weights, counting_from(first, weights.size()));
}

void require_at_most(std::string_view what, double value, double limit) {
  if (value > limit) refuse("{} is {}, past the limit of {}", what, value, limit);
}

}  // namespace

Law immediate() { return deterministic(0); }

Law deterministic(double value) {
  require_not_negative("the value", value);
  return drawn_by(facts_of({value}, value), [value](Cursor& /*cursor*/) { return value; });
}

Law exponential(double rate) {
  require_positive("the rate", rate);
  return drawn_by({.mean = 1 / rate},
                  [mean = 1 / rate](Cursor& cursor) { return mean * cursor.stream.exponential(); });
}

Law uniform(double low, double high) {
  require_not_negative("the lower bound", low);
  require_not_negative("the upper bound less the lower", high - low);
  return drawn_by({.mean = std::midpoint(low, high)}, [low, high](Cursor& cursor) {
    return low + ((high - low) * cursor.stream.uniform());
  });
}

Law erlang(std::size_t phases, double rate_of_each) {
  constexpr std::size_t most_to_add_up = 32;
  require_positive("the number of phases", static_cast<double>(phases));
  require_positive("the rate", rate_of_each);
  if (phases > most_to_add_up) return gamma(static_cast<double>(phases), 1 / rate_of_each);
  return drawn_by({.mean = static_cast<double>(phases) / rate_of_each}, [=](Cursor& cursor) {
    double sum = 0;
    for (std::size_t i = 0; i < phases; ++i) sum += cursor.stream.exponential();
    return sum / rate_of_each;
  });
}

Law hyperexponential(const std::vector<double>& probabilities, const std::vector<double>& rates) {
  if (probabilities.size() != rates.size()) {
    refuse("{} probabilities for {} rates", probabilities.size(), rates.size());
  }
  double mean = 0;
  for (std::size_t i = 0; i < rates.size(); ++i) {
    require_positive("a rate", rates[i]);
    mean += probabilities[i] / rates[i];
  }
  return drawn_by({.mean = mean},
                  [branches = weighted_choice_of(probabilities), rates](Cursor& cursor) {
                    const double rate = rates[branches.draw(cursor.stream)];
                    return cursor.stream.exponential() / rate;
                  });
}

Law gamma(double shape, double scale) {
  require_positive("the shape", shape);
  require_positive("the scale", scale);
  require_at_most("the shape", shape, 1e6);
  require_at_most("the inverse of the shape", 1 / shape, 1e6);
  return drawn_by({.mean = shape * scale}, [shape, scale](Cursor& cursor) {
    return scale * gamma_quantile(shape, cursor.stream.uniform());
  });
}

Law weibull(double shape, double scale) {
  require_positive("the shape", shape);
  require_positive("the scale", scale);
  return drawn_by({.mean = scale * std::tgamma(1 + (1 / shape))}, [shape, scale](Cursor& cursor) {
    return scale * std::pow(cursor.stream.exponential(), 1 / shape);
  });
}

Law pareto(double shape, double minimum) {
  require_positive("the shape", shape);
  require_positive("the scale", minimum);
  const double mean = shape > 1 ? shape * minimum / (shape - 1) : never;
  return drawn_by({.mean = mean}, [shape, minimum](Cursor& cursor) {
    return minimum * std::exp(cursor.stream.exponential() / shape);
  });
}

Law lognormal(double mu, double sigma) {
  if (!std::isfinite(mu)) refuse("mu must be finite, not {}", mu);
  require_not_negative("sigma", sigma);
  return drawn_by({.mean = std::exp(mu + (sigma * sigma / 2))}, [mu, sigma](Cursor& cursor) {
    return std::exp(mu + (sigma * normal_quantile(cursor.stream.uniform())));
  });
}

Law truncated_normal(double mean, double deviation) {
  require_positive("the standard deviation", deviation);
  const double z = mean / deviation;
  // Further out, nearly all of the law is cut off, and the rest is lost in rounding.
  if (!std::isfinite(z) || z < -6) refuse("a normal law of mean {} is never positive", mean);
  const double kept = std::erfc(-z / std::numbers::sqrt2) / 2;
  const double density = std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
  return drawn_by({.mean = mean + (deviation * density / kept)}, [=](Cursor& cursor) {
    return std::max(0.0, mean - (deviation * normal_quantile(kept * cursor.stream.uniform())));
  });
}

Law geometric(double probability) {
  require_probability("the probability", probability);
  require_positive("the probability", probability);
  if (probability >= 1) return deterministic(1);
  return drawn_by({.mean = 1 / probability, .whole = true, .least = 1},
                  [rate = -std::log1p(-probability)](Cursor& cursor) {
                    return 1 + std::floor(cursor.stream.exponential() / rate);
                  });
}

Law bernoulli(double probability) { return binomial(1, probability); }

Law binomial(std::size_t trials, double probability) {
  const auto n = static_cast<double>(trials);
  require_probability("the probability", probability);
  require_at_most("the number of trials", n, max_count_parameter);
  if (probability >= 1) return deterministic(n);
  const double odds = probability / (1 - probability);
  return around_mode(std::min(n, std::floor((n + 1) * probability)),
                     [n, odds](double k) { return odds * (n - k) / (k + 1); });
}

Law poisson(double mean) {
  require_not_negative("the mean", mean);
  require_at_most("the mean", mean, max_count_parameter);
  return around_mode(std::floor(mean), [mean](double k) { return mean / (k + 1); });
}

Law discrete_uniform(std::size_t low, std::size_t high) {
  if (low > high) refuse("the minimum, {}, is above the maximum, {}", low, high);
  const auto least = static_cast<double>(low);
  const auto most = static_cast<double>(high);
  require_at_most("the maximum", most, max_count_parameter);
  return drawn_by({.mean = (least + most) / 2, .whole = true, .least = least, .most = most},
                  [low, high](Cursor& cursor) {
                    return static_cast<double>(low + cursor.stream.below(high - low + 1));
                  });
}

Law zipf(double exponent, std::size_t items) {
  require_not_negative("the exponent", exponent);
  require_positive("the number of items", static_cast<double>(items));
  require_at_most("the number of items", static_cast<double>(items), max_table);
  std::vector<double> weights = counting_from(1, items);
  for (double& weight : weights) weight = std::pow(weight, -exponent);
  return tabulated(weights, counting_from(1, items));
}

Law discrete(const std::vector<double>& probabilities, std::vector<double> values) {
  weighted_choice_of(probabilities);
  if (values.empty()) values = counting_from(1, probabilities.size());
  if (values.size() != probabilities.size()) {
    refuse("{} probabilities for {} values", probabilities.size(), values.size());
  }
  for (const double value : values) require_not_negative("a value", value);
  return tabulated(probabilities, std::move(values));
}

Law trace(std::vector<double> values) {
  if (values.empty()) refuse("a trace needs at least one number");
  for (const double value : values) {
    if (value != never) require_not_negative("a number in a trace", value);
  }
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  Facts facts = facts_of(values, sum == never ? unknown : sum / static_cast<double>(values.size()));
  return drawn_by(std::move(facts), [values = std::move(values)](Cursor& cursor) {
    if (cursor.position == values.size()) cursor.position = 0;
    return values[cursor.position++];
  });
}

}  // namespace simcheck::queueing::law
