#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include <simcheck/core/kernel/text/scanner.hpp>
#include <simcheck/core/systems/tasks/trial_test.hpp>
#include <simcheck/properties/schedulers/pct.hpp>
#include <simcheck/properties/search/campaign/campaign.hpp>
#include <simcheck/tasks.hpp>

namespace simcheck::detail::task_suite {
namespace {

struct Planted {
  const char* bug;
  const char* scenario;
  const char* property;
  std::size_t preemptions;
};

constexpr std::array<Planted, 8> planted_bugs = {{
    {"lost-update", "counter", "no-lost-update", 1},
    {"lock-order", "transfers", "deadlock", 1},
    {"lost-wakeup", "start-signal", "deadlock", 1},
    {"check-then-act", "last-seat", "never-oversold", 1},
    {"cancel-leaks-lock", "upload", "lock-misuse", 1},
    {"stale-reply", "requests", "reply-fits-question", 0},
    {"torn-read", "sequence-lock", "no-torn-read", 2},
    {"early-use", "warm-up", "loaded-before-use", 0},
}};

/// Tries every schedule that extends `steps` with at most `allowed` preemptions in all.
bool can_fail(const model::ModelType& type, const run::Setup& setup,
              std::vector<run::RecordedStep> steps, std::size_t allowed) {
  run::Run run(type, setup);
  run.start();
  for (const run::RecordedStep& step : steps) run.follow(step);
  const auto preemptions = std::ranges::count(run.steps(), true, &run::RecordedStep::preempts);
  if (std::cmp_greater(preemptions, allowed)) return false;
  run.end_if_idle();
  if (!run.can_step()) return run.failure().has_value();
  steps.emplace_back();
  return std::ranges::any_of(run.enabled(), [&](const Action& action) {
    steps.back().action = action;
    return can_fail(type, setup, steps, allowed);
  });
}

TEST(TaskSuite, EachBugNeedsItsStatedPreemptions) {
  for (const Planted& planted : planted_bugs) {
    run::Setup setup{"tasks", planted.bug,
                     text::parse_value(fmt::format("{{scenario={}}}", planted.scenario))};
    const model::ModelType& type = *registry::resolve(setup).type;
    std::size_t least = 0;
    while (least < 4 && !can_fail(type, setup, {}, least)) ++least;
    EXPECT_EQ(least, planted.preemptions) << planted.bug;
    setup.bug.clear();
    EXPECT_FALSE(can_fail(type, setup, {}, 2)) << planted.scenario;
  }
}

TEST(TaskSuite, EachBugIsFoundAndShrunkToThemOnTwentySeeds) {
  for (const Planted& planted : planted_bugs) {
    for (std::uint64_t seed = 1; seed <= 20; ++seed) {
      SCOPED_TRACE(fmt::format("{}, seed {}", planted.bug, seed));
      const campaign::CampaignReport report = campaign::run_campaign(
          "tasks", {.bug = planted.bug, .seed = seed, .runs = 20'000, .jobs = 1});
      ASSERT_EQ(report.findings.size(), 1);
      const verdict::Finding& finding = report.findings.front();
      EXPECT_EQ(finding.failure().property, planted.property);
      EXPECT_EQ(finding.preemptions(), planted.preemptions) << finding.trace;
    }
  }
}

TEST(TaskSuite, CorrectModelsPass) {
  for (const char* model : {"tasks", "task-runtime"}) {
    const campaign::CampaignReport report =
        campaign::run_campaign(model, {.seed = 1, .runs = 3000, .jobs = 1});
    EXPECT_EQ(report.verdict, verdict::Verdict::passed) << model;
    EXPECT_THAT(report.doubts, ::testing::IsEmpty());
    for (const verdict::Finding& finding : report.findings) {
      ADD_FAILURE() << finding.trace << finding.failure().message;
    }
  }
}

/// What each step touched.
class Touches final : public run::Watcher {
 public:
  void before_step(run::Run& run) override { run.collect_accesses(&steps.emplace_back()); }
  void after_step(run::Run& run) override { run.collect_accesses(nullptr); }

  [[nodiscard]] bool conflict(std::size_t first, std::size_t second) const {
    return std::ranges::any_of(steps[first], [&](model::Access one) {
      return std::ranges::any_of(steps[second], [one](model::Access other) {
        return one.object == other.object && (one.writes || other.writes);
      });
    });
  }

  std::vector<std::vector<model::Access>> steps;
};

/// What the tasks have seen after exactly these steps; nil if one cannot be taken.
Value seen_after(const model::ModelType& type, const run::Record& record) {
  run::Run run(type, record.setup);
  run.start();
  for (const run::RecordedStep& step : record.steps) {
    if (!run.can_step() || !run.follow(step)) return {};
  }
  return run.instance()->view();
}

Value random_workout(Random& random) {
  constexpr std::array deeds = {"yield",   "sleep", "send",   "receive",    "lock",
                                "acquire", "wait",  "notify", "await-flag", "flip-flag",
                                "race",    "fork",  "cancel"};
  std::string text = "{scripts=[";
  for (int task = 0; task < 3; ++task) {
    text += "{instructions=[";
    for (int i = 0; i < 3; ++i) {
      const char* deed = deeds[random.below(deeds.size())];
      text += fmt::format("{{deed={} amount={}}} ", deed, random.below(4));
    }
    text += "]} ";
  }
  return text::parse_value(text + "]}");
}

// Partial-order reduction rests on this.
TEST(TaskSuite, NeighbouringStepsThatReportNoConflictCommute) {
  int swaps = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Scheduler scheduler(seed);
    run::Setup setup{"task-runtime", "", random_workout(scheduler.random())};
    const model::ModelType& type = *registry::resolve(setup).type;
    Touches touches;
    const run::Record record =
        run::run_at_random(type, setup, scheduler, {.watchers = {&touches}}).record;
    ASSERT_FALSE(record.failure.has_value()) << record.failure->message;
    const Value seen = seen_after(type, record);
    for (std::size_t i = 1; i < record.steps.size(); ++i) {
      const bool one_actor = record.steps[i - 1].action.actor == record.steps[i].action.actor;
      if (one_actor || touches.conflict(i - 1, i)) continue;
      run::Record swapped = record;
      std::swap(swapped.steps[i - 1], swapped.steps[i]);
      ASSERT_TRUE(seen_after(type, swapped) == seen) << "seed " << seed << ", step " << i;
      ++swaps;
    }
  }
  EXPECT_GT(swaps, 1000);
}

/// Two tasks of `length` steps each. The bug needs `depth` orderings: the tasks must take turns to
/// pass `depth + 1` marks, which lie at the first's last steps and the second's first.
struct Relay {
  static constexpr int length = 8;

  int depth;
  int passed = 0;

  Task<> runner(int first_mark, int first_step) {
    for (int step = 0; step < length; ++step) {
      if (step > 0) co_await yield();
      if (step >= first_step && passed == first_mark + (2 * (step - first_step))) ++passed;
    }
  }

  Task<> main() {
    passed = 0;
    spawn("early", runner(0, length - 1 - (depth / 2)));
    spawn("late", runner(1, 0));
    co_return;
  }
};

TEST(Pct, MeetsThePapersBound) {
  constexpr int tasks = 3;
  constexpr int steps = 1 + (2 * Relay::length);
  for (const auto& [depth, runs] : {std::pair(1, 300), {2, 3000}, {3, 60'000}}) {
    Relay relay{depth};
    const model::ModelType& type = tasks::trials::model_of({[&relay] { return relay.main(); }});
    model::Tally tally;
    int hits = 0;
    for (int seed = 0; seed < runs; ++seed) {
      schedulers::PctScheduler scheduler(seed, depth, steps);
      run::Run(type, {}, {.tally = &tally}).run_unrecorded(scheduler);
      hits += relay.passed > depth ? 1 : 0;
    }
    EXPECT_GE(hits, runs / (tasks * std::pow(steps, depth - 1))) << "depth " << depth;
    EXPECT_LT(hits, runs * 0.6) << "depth " << depth;
  }
}

}  // namespace
}  // namespace simcheck::detail::task_suite
