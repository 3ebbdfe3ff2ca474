#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/systems/queueing/engine/element.hpp>
#include <simcheck/core/systems/queueing/simulate.hpp>

// Small networks for tests, and ways to watch them.
namespace simcheck::queueing::detail::test {

using namespace engine;

using Times = std::vector<double>;

inline Law det(double value) { return law::deterministic(value); }
inline Law rate(double value) { return law::exponential(value); }

/// Arrivals at these times and never again.
inline Law at_times(const Times& times) {
  Times gaps;
  double last = 0;
  for (const double time : times) gaps.push_back(time - std::exchange(last, time));
  gaps.push_back(never);
  return law::trace(gaps);
}

/// In, Q and Out. The classes are A, B and so on.
struct OneStation : Network {
  static constexpr std::size_t in = 0;
  static constexpr std::size_t q = 1;
  static constexpr std::size_t out = 2;

  explicit OneStation(Scheduling scheduling = Scheduling::fcfs, std::size_t servers = 1) {
    add_node("In", NodeKind::source);
    add_queue("Q", scheduling, servers);
    add_node("Out", NodeKind::sink);
  }

  OneStation(const Law& arrivals, const Law& service, Scheduling scheduling = Scheduling::fcfs,
             std::size_t servers = 1)
      : OneStation(scheduling, servers) {
    add(arrivals, service);
  }

  std::size_t add(const Law& arrivals, const Law& service, int priority = 0,
                  ClassKind kind = ClassKind::open) {
    const std::size_t r = add_class(std::string(1, static_cast<char>('A' + classes.size())), kind);
    classes[r].priority = priority;
    at(in, r).time = arrivals;
    at(q, r).time = service;
    chain(r, {in, q, out});
    return r;
  }

  /// A node for class A between `from` and Out.
  std::size_t append(std::size_t from, const std::string& node_name, NodeKind kind,
                     const Law& service = {}) {
    const std::size_t node = add_node(node_name, kind);
    at(node, 0).time = service;
    at(from, 0).links.clear();
    chain(0, {from, node, out});
    return node;
  }

  Node& station() { return nodes[q]; }
  Visit& visit(std::size_t job_class = 0) { return at(q, job_class); }
};

/// All that happens in a run up to a time.
class Diary final : public Observer {
 public:
  struct Entry {
    Happening what;
    double time;
    std::string node;
    std::uint64_t job;
  };

  explicit Diary(const Network& network, double until = 1000, double slot = 0) {
    const Layout layout(network);
    validate(layout);
    Simulation simulation(layout, {.slot = slot, .observer = this});
    simulation.start();
    while (simulation.can_step() && simulation.calendar().next_time() <= until) simulation.step();
  }

  void notice(Happening what, const Element& where, const Job* job) override {
    entries.push_back({what, where.now(), where.node().name, job != nullptr ? job->id : 0});
  }

  /// In order of job, and then of time.
  [[nodiscard]] Times times(Happening what, const std::string& node = {}) const {
    std::multimap<std::uint64_t, double> by_job;
    for (const Entry& entry : entries) {
      if (entry.what == what && (node.empty() || entry.node == node))
        by_job.emplace(entry.job, entry.time);
    }
    Times found;
    for (const auto& [job, time] : by_job) found.push_back(time);
    return found;
  }

  [[nodiscard]] Times departures() const { return times(Happening::depart); }

  std::vector<Entry> entries;
};

/// What `act` throws.
inline std::string refusal_of(const std::function<void()>& act) {
  try {
    act();
  } catch (const InputError& error) {
    return error.what();
  }
  return "nothing was refused";
}

inline void expect_mention(const std::string& text, const std::string& part) {
  EXPECT_NE(text.find(part), std::string::npos) << "expected \"" << part << "\" in: " << text;
}

inline void expect_times(const Times& actual, const Times& expected) {
  EXPECT_EQ(actual, expected);
}

/// Within 4.5 standard errors, which must be small enough for that to mean something.
inline void expect_agreement(Estimate estimate, double exact, const std::string& what) {
  const double standard_error = estimate.half_width / 2.05;
  EXPECT_NEAR(estimate.mean, exact, (4.5 * standard_error) + (1e-9 * exact)) << what;
  EXPECT_LE(standard_error, 0.07 * exact) << what;
}

}  // namespace simcheck::queueing::detail::test
