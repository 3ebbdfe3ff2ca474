#include <numbers>

#include <simcheck/core/systems/queueing/estimation/statistics.hpp>
#include <simcheck/core/systems/queueing/test_networks.hpp>

namespace simcheck::queueing::detail::test {
namespace {

using namespace estimation;

std::array<std::uint64_t, 6> state_of(const Stream& stream) {
  return {stream.x()[0], stream.x()[1], stream.x()[2], stream.y()[0], stream.y()[1], stream.y()[2]};
}

TEST(Mrg32k3a, GivesThePublishedNumbers) {
  Stream integers;
  for (const std::uint64_t expected :
       {545508589U, 1368065410U, 1327943761U, 3546985096U, 951893194U}) {
    EXPECT_EQ(integers.next(), expected);
  }
  for (int drawn = 5; drawn < 9999; ++drawn) integers.next();
  EXPECT_EQ(integers.next(), 878310219U);

  Stream uniforms;
  for (const double expected : {0.12701112204657714, 0.3185275653967945, 0.3091860155832701,
                                0.8258468629271136, 0.2216299157820229}) {
    EXPECT_EQ(uniforms.uniform(), expected);
  }
}

TEST(Mrg32k3a, JumpsToStreamsAndSubstreams) {
  using State = std::array<std::uint64_t, 6>;
  Stream stream;
  stream.skip_streams(1);
  EXPECT_EQ(state_of(stream),
            (State{3692455944, 1366884236, 2968912127, 335948734, 4161675175, 475798818}));
  Stream substream;
  substream.skip_substreams(1);
  EXPECT_EQ(state_of(substream),
            (State{870504860, 2641697727, 884013853, 339352413, 2374306706, 3651603887}));
  substream.skip_substreams((1ULL << 51) - 1);
  EXPECT_EQ(state_of(substream), state_of(stream));
}

TEST(Streams, ArrivalsDoNotDependOnServiceOrRouting) {
  OneStation other(rate(1), law::erlang(3, 30), Scheduling::siro);
  other.visit().links = {{OneStation::q, 0, 0.5}, {OneStation::out, 0, 0.5}};
  expect_times(Diary(other, 50).times(Happening::create),
               Diary(OneStation(rate(1), det(2)), 50).times(Happening::create));
}

TEST(Laws, HaveTheirFirstTwoMoments) {
  struct Case {
    const char* name;
    Law law;
    double mean;
    double variance;
  };
  const double e = std::numbers::e;
  // A density of 2 e^-t (1 - cos t) touches 0, so no Markov chain has it.
  const Law oscillating =
      law::matrix_exponential({2, -1, 0}, {{-1, 0, 0}, {0, -1, -1}, {0, 1, -1}});
  const std::vector<Case> cases = {
      {"exponential", rate(2), 0.5, 0.25},
      {"uniform", law::uniform(1, 4), 2.5, 0.75},
      {"Erlang", law::erlang(4, 2), 2, 1},
      {"long Erlang", law::erlang(50, 5), 10, 2},
      {"hyperexponential", law::hyperexponential({0.8, 0.2}, {2, 1.0 / 3}), 1, 3},
      {"Coxian", law::coxian({4, 0.5}, {0.875, 1}), 0.5, 1},
      {"phase type", law::phase_type({1, 0}, {{-2, 2}, {0, -1}}), 1.5, 1.25},
      {"matrix exponential", oscillating, 2, 1},
      {"rational process", law::rational_process({{-2, 2}, {0, -2}}, {{0, 0}, {2, 0}}), 1, 0.5},
      {"gamma", law::gamma(0.5, 3), 1.5, 4.5},
      {"Weibull", law::weibull(0.5, 2), 4, 80},
      {"Pareto", law::pareto(6, 5), 6, 1.5},
      {"lognormal", law::lognormal(0.875, 0.5), e, e * e * (std::exp(0.25) - 1)},
      {"geometric", law::geometric(0.25), 4, 12},
      {"Bernoulli", law::bernoulli(0.3), 0.3, 0.21},
      {"binomial", law::binomial(1000, 0.1), 100, 90},
      {"Poisson", law::poisson(3.5), 3.5, 3.5},
      {"discrete uniform", law::discrete_uniform(1, 6), 3.5, 35.0 / 12},
      {"Zipf", law::zipf(1, 2), 4.0 / 3, 2.0 / 9},
      {"discrete", law::discrete({0.5, 0, 0.5}, {0, 7, 4}), 2, 4},
      {"discrete MAP", law::discrete_map({{0.75}}, {{0.25}}), 4, 12},
      {"MAP", law::map({{-2, 2}, {0, -2}}, {{0, 0}, {2, 0}}), 1, 0.5},
  };
  for (const Case& known : cases) {
    EXPECT_NEAR(known.law.mean(), known.mean, 1e-9) << known.name;
    Cursor cursor;
    Sample values;
    Sample squares;
    for (int i = 0; i < 20'000; ++i) {
      const double value = known.law->draw(cursor, 0);
      values.add(value);
      squares.add((value - known.mean) * (value - known.mean));
    }
    expect_agreement(values.estimate(0.95), known.mean, known.name);
    expect_agreement(squares.estimate(0.95), known.variance, known.name);
  }
}

TEST(Laws, APhaseCarriesOverBetweenDraws) {
  const Matrix d0 = {{-1000, 0}, {0, -1}};
  const Matrix d1 = {{0, 1000}, {1, 0}};
  for (const Law& alternating :
       {law::map(d0, d1), law::rational_process(d0, d1), law::varying_map({{0, 1}}, {d0}, {d1})}) {
    Cursor cursor;
    std::array<double, 2> sums{};
    for (std::size_t i = 0; i < 2000; ++i) sums[i % 2] += alternating->draw(cursor, 0);
    EXPECT_NEAR(std::min(sums[0], sums[1]), 1, 0.3);
    EXPECT_NEAR(std::max(sums[0], sums[1]), 1000, 200);
  }
}

TEST(Laws, ATraceStartsOver) {
  expect_times(Diary(OneStation(law::trace({1, 2}), law::immediate()), 7).departures(),
               {1, 3, 4, 6, 7});
}

TEST(Laws, RatesVaryWithTime) {
  Segments segments{{0, 5, 10}};
  const std::vector<Matrix> d0 = {{{-2}}, {{-0.5}}};
  for (const bool cyclic : {true, false}) {
    segments.cyclic = cyclic;
    for (const Law& law : {law::varying_poisson(segments, {2, 0.5}),
                           law::varying_map(segments, d0, {{{2}}, {{0.5}}}),
                           law::varying_phase_type(segments, {{1}, {1}}, d0)}) {
      std::array<Sample, 3> counts;
      Cursor cursor;
      for (int run = 0; run < 1000; ++run) {
        std::array<double, 3> arrivals{};
        for (double now = law->draw(cursor, 0); now < 15;) {
          ++arrivals[static_cast<std::size_t>(now / 5)];
          now += law->draw(cursor, now);
        }
        for (std::size_t i = 0; i < 3; ++i) counts[i].add(arrivals[i]);
      }
      for (std::size_t i = 0; i < 3; ++i)
        expect_agreement(counts[i].estimate(0.95), Times{10, 2.5, cyclic ? 10.0 : 0.0}[i],
                         "a segment");
    }
  }
}

TEST(Laws, RefuseImpossibleParameters) {
  const std::vector<std::pair<Law (*)(), const char*>> cases = {
      {[] { return rate(-1); }, "the rate must be positive"},
      {[] { return det(never); }, "finite"},
      {[] { return law::uniform(2, 1); }, "upper bound"},
      {[] { return law::hyperexponential({0.5, 0.4}, {1, 2}); }, "sum to 0.9"},
      {[] { return law::coxian({1, 1}, {0.5, 0.5}); }, "last phase"},
      {[] { return law::phase_type({1, 0}, {{-1, 2}, {0, -1}}); }, "row 1 of the generator"},
      {[] { return law::phase_type({1, 0}, {{-1, 1}, {1, -1}}); }, "never ends"},
      {[] { return law::map({{-1, 0}}, {{1}}); }, "1 by 1"},
      {[] { return law::map({{-1}}, {{2}}); }, "row 1 of the matrices sums to 1"},
      {[] { return law::map({{-1, -1}, {1, -1}}, {{2, 0}, {0, 0}}); }, "not negative"},
      {[] { return law::map({{-1, 0}, {0, -1}}, {{1, 0}, {0, 1}}); }, "never reach each other"},
      {[] { return law::matrix_exponential({3, -2}, {{-1, 0}, {0, -2}}); }, "density is negative"},
      {[] { return law::varying_poisson({{0, 1}}, {1, 2}); }, "breakpoints"},
      {[] { return law::varying_poisson({{0, 1}}, {0}); }, "0 in every segment"},
      {[] { return law::zipf(1, 1'000'000'000); }, "limit"},
      {[] { return law::trace({}); }, "at least one"},
  };
  for (const auto& [make, cause] : cases) expect_mention(refusal_of(make), cause);
}

}  // namespace
}  // namespace simcheck::queueing::detail::test
