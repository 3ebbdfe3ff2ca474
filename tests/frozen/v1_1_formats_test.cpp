// The public names that 1.1 added to queueing.hpp and history.hpp.

#include <gtest/gtest.h>

#include <simcheck/history.hpp>
#include <simcheck/queueing.hpp>

namespace v1_1_formats {

TEST(FrozenFormats, QueueingNetworks) {
  using namespace simcheck::queueing;
  Network network;
  EXPECT_EQ(network.conventions, Conventions::line);
  network.conventions = Conventions::jmt;
  network.warnings.emplace_back("from the file");
  const auto job = network.add_class("Job");
  const auto in = network.add_node("In", NodeKind::source);
  const auto queue = network.add_queue("Q");
  network.chain(job, {in, queue, network.add_node("Out", NodeKind::sink)});
  network.at(in, job).time = law::exponential(0.5);
  network.at(in, job).routing = Routing::shortest_response_time;
  network.at(queue, job).time = law::truncated_normal(1, 0.1);
  network.at(queue, job).routing = Routing::fastest_service;
  EXPECT_FALSE(network.at(queue, job).quorum);

  const Results results =
      simulate(network, {.completions = 1000, .precision = 0.0001, .max_completions = 4000});
  EXPECT_EQ(results.completions, 4000U);
  EXPECT_EQ(results.warnings.front(), "from the file");
  EXPECT_NEAR(results.totals.at(queue)[Metric::utilisation].mean, 0.5, 0.05);
  EXPECT_FALSE(results.shortfall.empty());
  EXPECT_GT(results.suggested_completions, 4000U);
}

TEST(FrozenFormats, LocksAndCounters) {
  using simcheck::spec::Counter;
  using simcheck::spec::Lock;
  simcheck::History<Lock> lock;
  lock.done(lock.invoke("a", Lock::acquire()), true);
  lock.done(lock.invoke("a", Lock::release()), true);
  lock.done(lock.invoke("b", Lock::release()), true);
  EXPECT_EQ(lock.check().culprit, 2U);

  simcheck::History<Counter> counter;
  counter.done(counter.invoke("a", Counter::add(3)));
  counter.done(counter.invoke("b", Counter::read()), 3);
  EXPECT_EQ(counter.check().verdict, simcheck::Linearization::Verdict::passed);
}

}  // namespace v1_1_formats
