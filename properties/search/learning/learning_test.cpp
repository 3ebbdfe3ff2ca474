#include <gmock/gmock.h>

#include <algorithm>
#include <cstdint>
#include <string>

#include <simcheck/properties/search/campaign/summary.hpp>
#include <simcheck/properties/search/learning/learner.hpp>

namespace simcheck::detail::learning {
namespace {

using campaign::CampaignOptions;
using campaign::CampaignReport;
using campaign::run_campaign;
using verdict::Verdict;

/// Opens after six lucky steps in a row, which one random run in 6 to the 6th takes. Each of its
/// forms shows its progress in one way only.
struct Lock {
  static constexpr int stages = 6;

  void actions(Actions& enabled) const {
    if (!jammed) enabled.add("turn");
  }

  /// Returns whether the lock has moved on.
  bool turn(Step& step) {
    jammed = !step.flip("lucky", {1, 6});
    stage += jammed ? 0 : 1;
    step.always("shut", stage < stages);
    return !jammed;
  }

  int stage = 0;
  bool jammed = false;
};

struct ListedLock : Lock {
  void apply(const Action& /*action*/, Step& step) { turn(step); }
  SIMCHECK_FIELDS(stage, jammed)
};
SIMCHECK_MODEL(ListedLock, "listed-lock");

struct CountedLock : Lock {
  void apply(const Action& /*action*/, Step& step) {
    if (turn(step)) step.count("stages");
  }
};
SIMCHECK_MODEL(CountedLock, "counted-lock");

struct WatchedLock : Lock {
  void apply(const Action& /*action*/, Step& step) {
    if (turn(step)) step.sometimes(Word("stage", static_cast<std::uint64_t>(stage)), true);
  }
};
SIMCHECK_MODEL(WatchedLock, "watched-lock");

struct ScoredLock : Lock {
  void apply(const Action& /*action*/, Step& step) {
    turn(step);
    step.maximise("depth", std::int64_t{1000} * stage);
  }
};
SIMCHECK_MODEL(ScoredLock, "scored-lock");

/// Tries 40 times, and each try succeeds half of the time. The count of failures looks like
/// progress.
struct Retry {
  static void start(Step& step) { step.eventually("succeeds", false); }
  void actions(Actions& enabled) const {
    if (!succeeded && failures < 40) enabled.add("try");
  }
  void apply(const Action& /*action*/, Step& step) {
    succeeded = step.flip("works", {1, 2});
    failures += succeeded ? 0 : 1;
    step.maximise("failures", failures);
    step.eventually("succeeds", succeeded);
  }

  bool succeeded = false;
  int failures = 0;
  SIMCHECK_FIELDS(succeeded, failures)
};
SIMCHECK_MODEL(Retry, "retry");

TEST(Learning, DoesNotBlameAGoalForTheBadLuckThatItPiledUp) {
  const CampaignReport report = run_campaign("retry", {.seed = 1, .runs = 5000, .jobs = 1});
  EXPECT_EQ(report.verdict, Verdict::passed) << describe(report);
  EXPECT_THAT(describe(report), testing::HasSubstr("failures 40"));
}

TEST(Learning, UnlikelyEventsCostTheirSumAndNotTheirProduct) {
  for (const char* model : {"listed-lock", "counted-lock", "watched-lock", "scored-lock"}) {
    CampaignOptions options{.seed = 1, .runs = 1000, .jobs = 1, .shrink = false};
    const CampaignReport report = run_campaign(model, options);
    ASSERT_EQ(report.verdict, Verdict::failed) << describe(report);
    EXPECT_EQ(report.findings[0].events(), 6U);
    EXPECT_FALSE(report.findings[0].nondeterministic);

    options.learn = false;
    EXPECT_THAT(run_campaign(model, options).findings, testing::IsEmpty()) << model;
  }
}

TEST(Learning, FindsTheSameOnAnyNumberOfWorkers) {
  CampaignOptions options{.seed = 2, .runs = 1000, .jobs = 1, .keep_going = true, .shrink = false};
  const CampaignReport one = run_campaign("listed-lock", options);
  options.jobs = 3;
  const CampaignReport three = run_campaign("listed-lock", options);
  ASSERT_EQ(one.findings.size(), 1U);
  EXPECT_EQ(one.findings[0].run, three.findings.at(0).run);
  EXPECT_EQ(one.events, three.events);
  EXPECT_EQ(one.continued_runs, three.continued_runs);
}

TEST(Learning, LeavesPartOfTheBudgetPurelyRandom) {
  const CampaignReport report =
      run_campaign("listed-lock", {.runs = 1000, .jobs = 1, .keep_going = true, .shrink = false});
  EXPECT_THAT(report.continued_runs, testing::AllOf(testing::Gt(300U), testing::Lt(750U)));
}

/// Of the 16 rounds after one in which there were 2,000 features.
int learning_rounds(Observations crowd) {
  for (Cell cell = 0; cell < 2000; ++cell) crowd.visits.push_back({.cell = cell, .steps = 1});
  Learner learner(1, true);
  int rounds = 0;
  for (int round = 0; round < 16; ++round) {
    const std::uint64_t first = learner.round_end();
    learner.next_round({round == 0 ? crowd : Observations()});
    rounds += learner.round_of(first).router.route_of(first).observed ? 1 : 0;
  }
  return rounds;
}

TEST(Learning, RestsInMostRoundsIfRunsAreLongAndHaveThousandsOfFeatures) {
  EXPECT_EQ(learning_rounds({.short_runs = 10, .long_runs = 54}), 2);
  EXPECT_EQ(learning_rounds({.short_runs = 54, .long_runs = 10}), 16);
}

TEST(Learning, ThePrintedRunsRepeatASearchThatTheClockEnded) {
  CampaignOptions options{
      .seed = 3, .least_seconds = 0.3, .jobs = 2, .keep_going = true, .shrink = false};
  const CampaignReport timed = run_campaign("counted-lock", options);
  EXPECT_GE(timed.runs, CampaignOptions::default_runs);
  options.least_seconds = 0;
  ASSERT_TRUE(timed.runs_to_repeat.has_value());
  options.runs = timed.runs_to_repeat;
  EXPECT_THAT(describe(timed), testing::HasSubstr("--seed 3 --runs " + std::to_string(timed.runs)));
  EXPECT_EQ(run_campaign("counted-lock", options).events, timed.events);
}

}  // namespace
}  // namespace simcheck::detail::learning
