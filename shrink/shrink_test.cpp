#include <gmock/gmock.h>

#include <numeric>

#include <simcheck/core/kernel/model/typed_instance.hpp>
#include <simcheck/core/kernel/run/replay.hpp>
#include <simcheck/shrink/shrink.hpp>

namespace simcheck::detail::shrink {
namespace {

/// Fails once the keys of its secret have been pressed in order, with any others between. Pressing
/// with a force of 1,000 or more breaks it in another way, and so do weights that total 100.
struct Lock {
  struct Plan {
    std::vector<int> secret;
    std::vector<int> weights;
    std::optional<std::string> label;
    bool forceful = false;
    SIMCHECK_FIELDS(fixed(secret), weights, label, fixed(forceful))
  };

  void actions(Actions& enabled) const {
    for (int key = 0; key < 5; ++key) enabled.add("press", key);
  }

  void apply(const Action& action, Step& step) {
    if (plan.forceful) step.always("gentle", step.integer("force", 0, 1100) < 1000);
    if (action[0].number() == plan.secret[matched]) ++matched;
    step.always("locked", matched < plan.secret.size());
  }

  void check(Check& check) const {
    check.always("light", std::accumulate(plan.weights.begin(), plan.weights.end(), 0) < 100);
    const auto tie = std::ranges::adjacent_find(plan.weights);
    check.always("no-tie", tie == plan.weights.end() || *tie < 10);
  }

  Plan plan;
  std::size_t matched = 0;
};

const model::ModelType& lock_type = model::model_type<Lock>();

run::Record failing_run(const Lock::Plan& plan, std::uint64_t seed) {
  Scheduler scheduler(seed);
  return run::run_at_random(lock_type, {"lock", "", to_value(plan)}, scheduler).record;
}

Shrunk shrink_lock(const run::Record& record, const std::function<bool()>& out_of_budget = {}) {
  const Runner run = [](const run::Record& candidate, std::optional<std::uint64_t> max_steps) {
    return run::replay(lock_type, candidate, {.max_steps = max_steps}).record;
  };
  return shrink(record, lock_type.plan_shape, run, out_of_budget);
}

std::vector<int> keys_of(const run::Record& record) {
  std::vector<int> keys;
  keys.reserve(record.steps.size());
  for (const run::RecordedStep& step : record.steps) keys.push_back(step.action[0].number());
  return keys;
}

TEST(Shrink, LeavesExactlyTheStepsThatMatter) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Random random(seed);
    Lock::Plan plan{.weights = {1, 2, 3}, .label = "unused"};
    plan.secret.resize(1 + random.below(8));
    for (int& key : plan.secret) key = static_cast<int>(random.below(5));

    const Shrunk shrunk = shrink_lock(failing_run(plan, seed));
    EXPECT_EQ(keys_of(shrunk.record), plan.secret);
    EXPECT_EQ(shrunk.record.setup.plan, to_value(Lock::Plan{plan.secret}));
    EXPECT_TRUE(shrunk.minimal);
  }
}

TEST(Shrink, FindsTheLeastChoiceThatFails) {
  const Shrunk shrunk = shrink_lock(failing_run({std::vector(200, 0), {}, {}, true}, 1));
  ASSERT_EQ(shrunk.record.steps.size(), 1U);
  EXPECT_EQ(shrunk.record.steps[0].choices.at(0).value, 1000);
}

TEST(Shrink, LowersPlanNumbersToTheBoundaryAndTiedOnesTogether) {
  const auto shrunk_weights = [](std::vector<int> weights) {
    const run::Record record = shrink_lock(failing_run({{0}, std::move(weights)}, 1)).record;
    return model::plan_from<Lock>(record.setup.plan).weights;
  };
  EXPECT_THAT(shrunk_weights({3, 5000, 8, 700}), testing::ElementsAre(100));
  EXPECT_THAT(shrunk_weights({1, 40, 40, 2}), testing::ElementsAre(10, 10));
}

TEST(Shrink, KeepsADifferentFailureApart) {
  // Without the 20 it is light enough, but tied.
  const Shrunk shrunk = shrink_lock(failing_run({{0}, {45, 20, 45}}, 1));
  EXPECT_EQ(shrunk.record.failure.value().property, "light");
  ASSERT_EQ(shrunk.others.size(), 1U);
  EXPECT_EQ(shrunk.others[0].failure.value().property, "no-tie");
}

TEST(Shrink, KeepsTheBestSoFarWhenItsBudgetEnds) {
  const run::Record record = failing_run({{0, 1, 2, 3, 4, 0, 1, 2, 3, 4}}, 1);
  int left = 25;
  const Shrunk shrunk = shrink_lock(record, [&left] { return --left < 0; });
  EXPECT_FALSE(shrunk.minimal);
  EXPECT_LE(shrunk.record.steps.size(), record.steps.size());
  EXPECT_TRUE(run::replay(lock_type, shrunk.record).record.failure);
}

}  // namespace
}  // namespace simcheck::detail::shrink
