#pragma once

#include <simcheck/core/systems/queueing/estimation/statistics.hpp>
#include <simcheck/core/systems/queueing/test_networks.hpp>

// For tests that hold estimates to exact values.
namespace simcheck::queueing::detail::test {

inline constexpr Metric qlen = Metric::queue_length;
inline constexpr Metric util = Metric::utilisation;
inline constexpr Metric resp = Metric::response_time;
inline constexpr Metric tput = Metric::throughput;
using S = Scheduling;

struct Exact {
  Metric metric;
  double value;
  const char* job_class = "A";
  const char* node = "Q";
};

inline void expect_means(const Network& network, std::initializer_list<Exact> exacts,
                         const Options& options = {}) {
  const Results results = simulate(network, options);
  EXPECT_EQ(results.ending, Ending::finished);
  EXPECT_TRUE(results.warnings.empty()) << results.warnings.front();
  for (const Exact& exact : exacts) {
    expect_agreement(results.row(exact.node, exact.job_class)[exact.metric], exact.value,
                     name_of(network.nodes[1].scheduling) + " " + exact.node + " " +
                         exact.job_class + " metric " +
                         std::to_string(static_cast<int>(exact.metric)));
  }
}

/// Measures at node 1 what the results do not report, over independent runs.
class Probe final : public Observer {
 public:
  enum Quantity : std::uint8_t {
    p_empty,
    p_up,
    p_wait,
    p_longer_than_1,
    wait,
    wait2,
    busy2,
    switchover_rate,
    count
  };

  static void expect(const Network& network,
                     std::initializer_list<std::pair<Quantity, double>> exacts,
                     std::uint64_t completions = 8000) {
    const Layout layout(network);
    std::array<estimation::Sample, count> samples;
    for (std::size_t replication = 0; replication < 25; ++replication) {
      const std::array<double, count> means = Probe().run(layout, replication, completions);
      for (std::size_t i = 0; i < count; ++i) samples[i].add(means[i]);
    }
    for (const auto& [quantity, value] : exacts) {
      expect_agreement(samples[quantity].estimate(0.95), value,
                       "quantity " + std::to_string(quantity));
    }
  }

  void notice(Happening what, const Element& where, const Job* job) override {
    if (what == Happening::fail || what == Happening::repair) up_ = what == Happening::repair;
    if (job == nullptr || where.index() != 1) return;
    const double spent = where.now() - job->arrived;
    if (what == Happening::complete) add(p_longer_than_1, spent > 1 ? 1 : 0);
    if (what != Happening::start) return;
    add(p_wait, spent > 0 ? 1 : 0);
    add(wait, spent);
    add(wait2, spent * spent);
  }

 private:
  void add(Quantity quantity, double value, double weight = 1) {
    sums_[quantity] += value * weight;
    weights_[quantity] += weight;
  }

  std::array<double, count> run(const Layout& layout, std::size_t replication,
                                std::uint64_t completions) {
    Simulation simulation(layout, {.replication = replication, .observer = this});
    simulation.start();
    double busy_since = 0;
    while (simulation.completions() < completions) {
      const double gap = simulation.calendar().next_time() - simulation.now();
      const bool was_empty = simulation.element(1).occupancy() == 0;
      add(p_empty, was_empty ? 1 : 0, gap);
      add(p_up, up_ ? 1 : 0, gap);
      if (simulation.calendar().next().kind == EventKind::switchover) ++sums_[switchover_rate];
      simulation.step();
      const double length = simulation.now() - busy_since;
      if (was_empty) busy_since = simulation.now();
      if (!was_empty && simulation.element(1).occupancy() == 0) add(busy2, length * length);
    }
    weights_[switchover_rate] = simulation.now();
    for (std::size_t i = 0; i < count; ++i) sums_[i] /= weights_[i];
    return sums_;
  }

  std::array<double, count> sums_{};
  std::array<double, count> weights_{};
  bool up_ = true;
};

}  // namespace simcheck::queueing::detail::test
