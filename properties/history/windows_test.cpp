#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <simcheck/properties/history/workloads.hpp>

namespace simcheck::detail::history {
namespace {

template <class Spec>
Linearization check_in_windows(const History<Spec>& history, std::size_t window) {
  std::vector<std::vector<Call>> parts(1);
  for (OperationId id = 0; id < history.operations().size(); ++id) {
    if (const auto call = call_of(history.operations()[id], id)) parts[0].push_back(*call);
  }
  TypedSemantics<Spec> semantics(history.initial(), history.operations());
  return linearize(parts, semantics, {}, window);
}

template <class Spec>
void expect_legal(const History<Spec>& history, const Order& order) {
  Spec state;
  EventNumber latest_invocation = 0;
  std::vector<int> times_placed(history.operations().size());
  for (const OperationId id : order) {
    const Operation<Spec>& operation = history.operations()[id];
    const auto output = state.apply(operation.input);
    EXPECT_TRUE(!operation.output || output == *operation.output);
    EXPECT_GT(operation.returned, latest_invocation);
    latest_invocation = std::max(latest_invocation, operation.invoked);
    EXPECT_EQ(++times_placed[id], 1);
  }
  for (OperationId id = 0; id < times_placed.size(); ++id) {
    EXPECT_TRUE(times_placed[id] == 1 || !history.operations()[id].output);
  }
}

// The search of a whole history is held to the definition in history_test.cpp.
template <class Spec>
void expect_windows_to_agree() {
  int failures = 0;
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    const auto history = generate_history<Spec>({.operations = 80,
                                                 .values = seed % 2 * 4,
                                                 .unknown = {1, 12},
                                                 .first_stale = 40,
                                                 .stale = {1, 30}},
                                                seed);
    const Linearization whole = history.check();
    const Linearization parts = check_in_windows(history, 8);
    ASSERT_EQ(parts.verdict, whole.verdict) << "seed " << seed;
    ASSERT_EQ(parts.culprit, whole.culprit) << "seed " << seed;
    if (!parts.culprit) expect_legal(history, parts.order);
    failures += parts.culprit ? 1 : 0;
  }
  EXPECT_GT(failures, 10);
  EXPECT_LT(failures, 140);
}

TEST(Windows, GiveTheVerdictAndCulpritOfAWholeSearch) {
  expect_windows_to_agree<spec::Register<int>>();
  expect_windows_to_agree<spec::KeyValue<int>>();
}

TEST(Windows, KeepTheStepsOfAFailureInProportionToTheLength) {
  const auto steps_for_each = [](std::size_t operations) {
    const auto history = generate_history<spec::Register<int>>({.clients = 5,
                                                                .operations = operations,
                                                                .values = 0,
                                                                .unknown = {1, 100},
                                                                .first_stale = operations - 200,
                                                                .stale = {1, 5}},
                                                               1);
    const Linearization found = history.check();
    EXPECT_TRUE(found.culprit);
    return found.steps / operations;
  };
  EXPECT_LE(steps_for_each(30'000), 2 * steps_for_each(3'000));
}

}  // namespace
}  // namespace simcheck::detail::history
