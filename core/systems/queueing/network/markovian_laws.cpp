// Laws that are drawn by walking a Markov chain until it takes a marked transition.

#include <simcheck/core/systems/queueing/network/distribution.hpp>
#include <simcheck/core/systems/queueing/network/matrix.hpp>
#include <simcheck/core/systems/queueing/network/refuse.hpp>

namespace simcheck::queueing::law {

using namespace detail;

namespace {

constexpr std::size_t max_walk = 10'000'000;

[[noreturn]] void refuse_long_walk() {
  refuse("a single draw from a law passed through more than {} phases or segments", max_walk);
}

/// The transitions out of each phase.
class Chain {
 public:
  /// `hidden` holds the unmarked transitions. In discrete time its diagonal is one of them.
  Chain(const Matrix& hidden, const std::vector<Matrix>& marked, bool discrete = false)
      : phases_(hidden.size()) {
    require_square("D0", hidden, hidden.size());
    for (const Matrix& matrix : marked) require_square("D1", matrix, hidden.size());
    for (std::size_t from = 0; from < size(); ++from) {
      for (std::size_t to = 0; to < size(); ++to) {
        if (discrete || to != from) add(from, {to, 0}, hidden[from][to]);
        for (std::size_t k = 0; k < marked.size(); ++k) add(from, {to, k + 1}, marked[k][from][to]);
      }
      const double expected = discrete ? 1 : -hidden[from][from];
      if (std::abs(rate(from) - expected) > sum_tolerance * rate(from)) {
        refuse("row {} of the matrices sums to {:.9g}, not to {}", from + 1,
               rate(from) + (discrete ? 0 : hidden[from][from]), discrete ? 1 : 0);
      }
    }
  }

  [[nodiscard]] std::size_t size() const { return phases_.size(); }
  [[nodiscard]] double rate(std::size_t phase) const { return phases_[phase].choice.total(); }

  /// Takes one transition, and says whether it was marked.
  bool step(Cursor& cursor) const {
    const Phase& phase = phases_[cursor.position];
    const Move move = phase.moves[phase.choice.draw(cursor.stream)];
    cursor.position = move.to;
    if (move.mark != 0) cursor.mark = move.mark;
    return move.mark != 0;
  }

 private:
  struct Move {
    std::size_t to;
    std::size_t mark;
  };
  struct Phase {
    WeightedChoice choice;
    std::vector<Move> moves;
  };

  void add(std::size_t from, Move move, double weight) {
    require_not_negative("a transition's rate or probability", weight);
    if (weight == 0) return;
    phases_[from].choice.add(weight);
    phases_[from].moves.push_back(move);
  }

  std::vector<Phase> phases_;
};

class Walk final : public Distribution {
 public:
  Walk(Facts known, Chain chain, WeightedChoice start, bool discrete)
      : Distribution(std::move(known)),
        chain_(std::move(chain)),
        start_(std::move(start)),
        discrete_(discrete) {}

  double draw(Cursor& cursor, double /*now*/) const override {
    if (!std::exchange(cursor.begun, true)) cursor.position = start_.draw(cursor.stream);
    double elapsed = 0;
    for (std::size_t steps = 0; steps < max_walk; ++steps) {
      elapsed += discrete_ ? 1 : cursor.stream.exponential() / chain_.rate(cursor.position);
      if (chain_.step(cursor)) return elapsed;
    }
    refuse_long_walk();
  }

 private:
  Chain chain_;
  WeightedChoice start_;
  bool discrete_;
};

/// It starts as if an arrival had just taken place in the steady state.
Law stationary_walk(const Matrix& d0, const std::vector<Matrix>& marked, Distribution::Marks marks,
                    bool discrete = false) {
  Chain chain(d0, marked, discrete);
  const Matrix hidden = discrete ? plus(d0, scaled(identity(d0.size()), -1)) : d0;
  if (!divided(Vector(d0.size(), 1), hidden)) refuse("from some phase, the time never ends");
  Matrix arrivals = scaled(d0, 0);
  for (const Matrix& matrix : marked) arrivals = plus(arrivals, matrix);
  const std::optional<Vector> phases = stationary(plus(hidden, arrivals));
  if (!phases) refuse("the phases fall into groups that never reach each other");

  WeightedChoice start;
  for (const double rate : times(*phases, arrivals)) start.add(std::max(rate, 0.0));
  require_positive("the rate of arrivals", start.total());
  Distribution::Facts facts{.mean = 1 / start.total(), .whole = discrete, .marks = marks};
  facts.mark_shares.clear();
  for (const Matrix& matrix : marked) {
    facts.mark_shares.push_back(sum(times(*phases, matrix)) / start.total());
  }
  facts.numbers_kept = d0.size() * d0.size() * (marked.size() + 1);
  return Law(
      std::make_shared<Walk>(std::move(facts), std::move(chain), std::move(start), discrete));
}

/// The D1 of a phase-type law: on absorption, it starts afresh.
Matrix restarts(const Vector& start, const Matrix& generator) {
  require_square("the generator", generator, start.size());
  const double total = weighted_choice_of(start).total();
  Matrix d1;
  for (const Vector& row : generator) {
    if (sum(row) > -sum_tolerance * row[d1.size()]) {
      refuse("row {} of the generator sums to {:.9g}, which is above 0", d1.size() + 1, sum(row));
    }
    d1.push_back(scaled({start}, std::max(-sum(row), 0.0) / total).front());
  }
  return d1;
}

class VaryingWalk final : public Distribution {
 public:
  /// Without `starts`, the phase carries over, from the first.
  VaryingWalk(Facts known, Segments segments, std::vector<Chain> chains,
              std::vector<WeightedChoice> starts = {})
      : Distribution(std::move(known)),
        segments_(std::move(segments)),
        chains_(std::move(chains)),
        starts_(std::move(starts)) {}

  double draw(Cursor& cursor, double now) const override {
    const Vector& points = segments_.breakpoints;
    double elapsed = std::max(points.front() - now, 0.0);
    double at = std::max(points.front(), now);
    if (at >= points.back() && !segments_.cyclic) return never;
    at = points.front() + std::fmod(at - points.front(), points.back() - points.front());
    auto segment = static_cast<std::size_t>(
        std::upper_bound(points.begin() + 1, points.end() - 1, at) - points.begin() - 1);
    if (!starts_.empty()) cursor.position = starts_[segment].draw(cursor.stream);

    double hazard = cursor.stream.exponential();  // Still to be used up before a transition.
    for (std::size_t steps = 0; steps < max_walk; ++steps) {
      const double rate = chains_[segment].rate(cursor.position);
      const double left = std::max(points[segment + 1] - at, 0.0);
      if (hazard < rate * left) {
        elapsed += hazard / rate;
        at += hazard / rate;
        if (chains_[segment].step(cursor)) return elapsed;
        hazard = cursor.stream.exponential();
        continue;
      }
      hazard -= rate * left;
      elapsed += left;
      segment = (segment + 1) % chains_.size();
      if (segment == 0 && !segments_.cyclic) return never;
      at = points[segment];
    }
    refuse_long_walk();
  }

 private:
  Segments segments_;
  std::vector<Chain> chains_;
  std::vector<WeightedChoice> starts_;
};

std::vector<Chain> chains_of(const Segments& segments, const std::vector<Matrix>& d0,
                             const std::vector<Matrix>& d1) {
  const Vector& points = segments.breakpoints;
  if (d0.empty() || d1.size() != d0.size() || points.size() != d0.size() + 1) {
    refuse("{} breakpoints need parameters for one segment fewer, and at least one; there are {}",
           points.size(), points.size() != d0.size() + 1 ? d0.size() : d1.size());
  }
  require_not_negative("the first breakpoint", points.front());
  std::vector<Chain> chains;
  bool arrives = false;
  for (std::size_t i = 0; i < d0.size(); ++i) {
    require_positive("the distance between breakpoints", points[i + 1] - points[i]);
    require_square("each segment's matrix", d0[i], d0.front().size());
    chains.emplace_back(d0[i], std::vector<Matrix>{d1[i]});
    arrives = arrives || norm(d1[i]) > 0;
  }
  if (!arrives) refuse("the rate is 0 in every segment");
  return chains;
}

}  // namespace

Law map(const Matrix& d0, const Matrix& d1) {
  return stationary_walk(d0, {d1}, Distribution::Marks::none);
}

Law mmpp2(double rate0, double rate1, double leaving0, double leaving1) {
  return map({{-rate0 - leaving0, leaving0}, {leaving1, -rate1 - leaving1}},
             {{rate0, 0}, {0, rate1}});
}

Law discrete_map(const Matrix& d0, const Matrix& d1) {
  return stationary_walk(d0, {d1}, Distribution::Marks::none, true);
}

Law marked_map(const Matrix& d0, const std::vector<Matrix>& marks) {
  return stationary_walk(d0, marks, Distribution::Marks::classes);
}

Law batch_map(const Matrix& d0, const std::vector<Matrix>& batches) {
  return stationary_walk(d0, batches, Distribution::Marks::batches);
}

Law phase_type(const Vector& start, const Matrix& generator) {
  return map(generator, restarts(start, generator));
}

Law coxian(const Vector& rates, const Vector& finishing) {
  if (rates.empty() || rates.size() > max_phases || finishing.size() != rates.size()) {
    refuse("a Coxian law has from 1 to {} rates and as many probabilities, not {} and {}",
           max_phases, rates.size(), finishing.size());
  }
  if (std::abs(finishing.back() - 1) > sum_tolerance) {
    refuse("the probability of finishing after the last phase must be 1");
  }
  Matrix generator = identity(rates.size());
  for (std::size_t i = 0; i < rates.size(); ++i) {
    require_positive("a rate", rates[i]);
    require_probability("a probability", finishing[i]);
    generator[i][i] = -rates[i];
    if (i + 1 < rates.size()) generator[i][i + 1] = rates[i] * std::max(1 - finishing[i], 0.0);
  }
  return phase_type(identity(rates.size()).front(), generator);
}

Law varying_poisson(const Segments& segments, const Vector& rates) {
  std::vector<Matrix> d0;
  std::vector<Matrix> d1;
  for (const double rate : rates) {
    require_not_negative("a rate", rate);
    d0.push_back({{-rate}});
    d1.push_back({{rate}});
  }
  std::vector<Chain> chains = chains_of(segments, d0, d1);
  const Vector& points = segments.breakpoints;
  double arrivals = 0;
  for (std::size_t i = 0; i < rates.size(); ++i) arrivals += rates[i] * (points[i + 1] - points[i]);
  const double mean = segments.cyclic ? (points.back() - points.front()) / arrivals : unknown;
  return Law(std::make_shared<VaryingWalk>(
      Distribution::Facts{.mean = mean, .poisson_in_time = true}, segments, std::move(chains)));
}

Law varying_map(const Segments& segments, const std::vector<Matrix>& d0,
                const std::vector<Matrix>& d1) {
  return Law(
      std::make_shared<VaryingWalk>(Distribution::Facts{}, segments, chains_of(segments, d0, d1)));
}

Law varying_phase_type(const Segments& segments, const Matrix& starts,
                       const std::vector<Matrix>& generators) {
  if (starts.size() != generators.size()) {
    refuse("{} starting vectors for {} generators", starts.size(), generators.size());
  }
  std::vector<Matrix> d1;
  std::vector<WeightedChoice> lotteries;
  for (std::size_t i = 0; i < starts.size(); ++i) {
    d1.push_back(restarts(starts[i], generators[i]));
    lotteries.push_back(weighted_choice_of(starts[i]));
  }
  return Law(std::make_shared<VaryingWalk>(Distribution::Facts{.tied_to_clock = true}, segments,
                                           chains_of(segments, generators, d1),
                                           std::move(lotteries)));
}

}  // namespace simcheck::queueing::law
