#include <gmock/gmock.h>

#include <cstdlib>
#include <memory>

#include <simcheck/core/codec/formats.hpp>
#include <simcheck/properties/explore/distributed/trap.hpp>
#include <simcheck/properties/explore/explore.hpp>
#include <simcheck/properties/explore/supervisor.hpp>
#include <simcheck/properties/ranks/local_ranks.hpp>
#include <simcheck/simcheck.hpp>

namespace simcheck::detail::explore {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

enum class Puzzle : std::uint8_t {
  grid,        // Three counters up to `size`, so (size + 1)^3 states.
  far_corner,  // The same, but it fails where they are all at `size`.
  aborts,
  throws,
  endless,
  toggles,   // Goes back and forth, and never reaches its goal.
  escapes,   // Likewise, but the way to the goal is always open.
  flickers,  // The way to the goal is open in only one of the two states.
  like_mail,
  wide_choice,
  reads_clock,
  timed,
  forgetful,
  lopsided,
};

/// Many small models in one class, since each class takes seconds to compile.
class Puzzles {
 public:
  struct Plan {
    Puzzle puzzle = Puzzle::grid;
    int size = 3;
    SIMCHECK_FIELDS(puzzle, size)
  };

  explicit Puzzles(const Plan& plan) : plan_(plan) {
    if (is(Puzzle::like_mail)) mail_ = {7, 7, 8};
  }

  void actions(Actions& enabled) const {
    if (is_cycle()) {
      if (at_[0] != 2) enabled.add("toggle");
      if (at_[0] == 1 ? !is(Puzzle::toggles) : at_[0] == 0 && is(Puzzle::escapes))
        enabled.add("leave");
    } else if (is(Puzzle::like_mail)) {
      for (std::size_t i = 0; i < mail_.size(); ++i) enabled.add("deliver").handle = i;
    } else {
      for (NodeId axis; axis.index < 3; ++axis.index) {
        const int size = plan_.size + (is(Puzzle::lopsided) && axis.index == 0 ? 1 : 0);
        if (at_[axis.index] < size || is(Puzzle::endless)) enabled.add("move", axis);
      }
    }
  }

  void apply(const Action& action, Step& step) {
    if (is_cycle()) {
      at_[0] = action.is("leave") ? 2 : 1 - at_[0];
    } else if (is(Puzzle::like_mail)) {
      at_[0] = (at_[0] * 10) + mail_[action.handle];
      mail_.erase(mail_.begin() + static_cast<long>(action.handle));
      step.always("order", at_[0] != plan_.size);
    } else {
      at_[action[0].node().index] += is(Puzzle::forgetful) ? 1 + (unlisted_++ % 2) : 1;
    }
    const bool cornered = at_ == std::array{plan_.size, plan_.size, plan_.size};
    step.always("corner", !(cornered && is(Puzzle::far_corner)));
    if (cornered && is(Puzzle::aborts)) std::abort();
    if (cornered && is(Puzzle::throws)) throw std::runtime_error("cornered");
    if (is(Puzzle::wide_choice) && step.number() == 1) step.integer("amount", 0, 1'000'000);
    if (is(Puzzle::reads_clock)) step.note_clock_read();
    if (is(Puzzle::timed)) {
      const Instant before = std::exchange(now_, step.when(now_ + 1, now_ + 3, now_ + 1));
      step.always("punctual", !cornered || now_ - before != 3);
    }
  }

  void check(Check& check) const {
    if (is_cycle()) check.eventually("leaves", at_[0] == 2);
  }

  void catalogue(Catalogue& all) const {
    for (NodeId axis; axis.index < 4; ++axis.index) all.add("move", axis).writes(axis);
    all.check().reads("nothing");
  }

  [[nodiscard]] Instant now() const { return now_; }
  [[nodiscard]] Timing timing() const {
    return is(Puzzle::timed) ? Timing::bounded : Timing::asynchronous;
  }

  SIMCHECK_FIELDS(per_node(at_), multiset(mail_), now_)

 private:
  [[nodiscard]] bool is(Puzzle puzzle) const { return plan_.puzzle == puzzle; }
  [[nodiscard]] bool is_cycle() const {
    return is(Puzzle::toggles) || is(Puzzle::escapes) || is(Puzzle::flickers);
  }

  Plan plan_;
  std::array<int, 3> at_{};
  std::vector<int> mail_;
  Instant now_;
  int unlisted_ = 0;
};

SIMCHECK_MODEL(Puzzles, "puzzles");

/// Tasks of two steps each, with no field list. If they share a counter, an update can be lost.
class Threads {
 public:
  struct Plan {
    bool sharing = false;
    bool spinning = false;
    SIMCHECK_FIELDS(sharing, spinning)
  };
  static constexpr bool reports_accesses = true;

  explicit Threads(const Plan& plan) : plan_(plan) {}

  void actions(Actions& enabled) const {
    for (int task = 0; task < 3; ++task) {
      if (steps_[task] < 2 || plan_.spinning) enabled.add("run", task);
    }
  }

  void apply(const Action& action, Step& step) {
    const int task = action[0].number();
    if (task != last_ && steps_[last_] == 1) step.note_preemption();
    last_ = task;
    const int counter = plan_.sharing ? 0 : task;
    if (++steps_[task] == 1) {
      step.reads(counter);
      seen_[task] = (*counters_)[counter];
    } else if (steps_[task] == 2) {
      step.writes(counter);
      step.always("no-lost-update", seen_[task] == (*counters_)[counter]++);
    }
  }

 private:
  Plan plan_;
  std::array<int, 3> steps_{};
  std::array<int, 3> seen_{};
  std::unique_ptr<std::array<int, 3>> counters_ = std::make_unique<std::array<int, 3>>();
  int last_ = 0;
};

SIMCHECK_MODEL(Threads, "threads");

ExploreReport solve(Puzzle puzzle, int size, ExploreOptions options = {}) {
  options.audited = true;
  options.vetting = 1000;
  return explore(registry::model_named("puzzles"),
                 {"puzzles", "", to_value(Puzzles::Plan{puzzle, size})}, options);
}

ExploreReport interleave(Threads::Plan plan, const ExploreOptions& options = {}) {
  return explore(registry::model_named("threads"), {"threads", "", to_value(plan)}, options);
}

std::string refusal(Puzzle puzzle, const ExploreOptions& options) {
  try {
    solve(puzzle, 3, options);
  } catch (const base::UsageError& error) {
    return error.what();
  }
  return "not refused";
}

/// What the finding's record does after a trip through its text.
run::Outcome replayed(const ExploreReport& report) {
  const run::Record record = codec::read_record(codec::write_record(report.finding.value().record));
  return run::replay(*registry::model_named(record.setup.model).type, record);
}

TEST(Explore, CountsAGridOnAnyNumberOfThreads) {
  for (const unsigned jobs : {1, 2, 5}) {
    const ExploreReport report = solve(Puzzle::grid, 39, {.jobs = jobs, .exact = jobs == 2});
    EXPECT_EQ(report.verdict, verdict::Verdict::passed);
    EXPECT_EQ(report.states, 40U * 40 * 40);
    EXPECT_EQ(report.transitions, 3U * 39 * 40 * 40);
    EXPECT_EQ(report.depth, 3U * 39);
    EXPECT_THAT(report.never_enabled, ElementsAre("move n4"));
  }
}

TEST(Explore, GivesOneShortestRecordOnAnyNumberOfThreads) {
  const ExploreReport alone = solve(Puzzle::far_corner, 25, {.jobs = 1});
  EXPECT_TRUE(alone.shortest);
  EXPECT_EQ(alone.finding.value().events(), 75U);
  EXPECT_TRUE(replayed(alone).exact);
  for (const unsigned jobs : {2, 7}) {
    const ExploreReport shared = solve(Puzzle::far_corner, 25, {.jobs = jobs});
    EXPECT_EQ(codec::write_record(shared.finding.value().record),
              codec::write_record(alone.finding->record));
    EXPECT_EQ(shared.states, alone.states);
  }
}

TEST(Explore, RebuildsARecordAcrossRanks) {
  ranks::test_on_local_ranks([] {
    ranks::Ranks ranks = ranks::Ranks::join();
    EXPECT_EQ(solve(Puzzle::grid, 39, {.jobs = 2, .peers = &ranks}).states, 40U * 40 * 40);
    EXPECT_GT(ranks.traffic().bytes, 8U * 40 * 40 * 40 / 10);  // Every rank had work.
    const ExploreReport report = solve(Puzzle::far_corner, 30, {.jobs = 1, .peers = &ranks});
    EXPECT_EQ(report.verdict, verdict::Verdict::failed);
    if (ranks.is_first()) {
      EXPECT_EQ(replayed(report).events, 90U);
    }
    EXPECT_FALSE(solve(Puzzle::endless, 0, {.max_states = 5000, .peers = &ranks}).complete);
    EXPECT_THAT(refusal(Puzzle::grid, {.exact = true, .peers = &ranks}), HasSubstr("--exact"));
  });
}

TEST(Explore, NoPassWhenARankDies) {
  if (!ranks::has_mpi) GTEST_SKIP() << "built without Open MPI";
  if (!ranks::is_local_rank()) {
    const ranks::RanksResult result = ranks::rerun_test_on_local_ranks();
    EXPECT_NE(result.exit, 0);
    EXPECT_THAT(result.output, testing::Not(HasSubstr("verdict")));
    return;
  }
  ranks::Ranks ranks = ranks::Ranks::join();
  // With no trap set, the rank that comes to the far corner dies there.
  fmt::print("verdict {}\n",
             static_cast<int>(solve(Puzzle::aborts, 30, {.peers = &ranks}).verdict));
  std::fflush(stdout);
}

TEST(Explore, ExceptionsAndCrashesAreFindings) {
  EXPECT_EQ(replayed(solve(Puzzle::throws, 3)).record.failure.value().message, "cornered");
  const distributed::CrashTraps traps;
  for (const Traversal traversal : {Traversal::breadth, Traversal::depth}) {
    const ExploreReport report = solve(Puzzle::aborts, 15, {.traversal = traversal, .jobs = 1});
    EXPECT_EQ(report.finding.value().failure().property, "crash");
    EXPECT_EQ(report.finding->events(), 45U);
  }
}

TEST(Explore, ASupervisorFindsTheSameShortestCrashOnAnyNumberOfThreads) {
  const run::Setup setup{"puzzles", "", to_value(Puzzles::Plan{Puzzle::aborts, 20})};
  const auto crash = [&setup](ExploreOptions options) {
    options.vetting = 100;
    return explore_in_worker(registry::model_named("puzzles"), setup, options).report;
  };
  const ExploreReport alone = crash({.jobs = 1});
  EXPECT_EQ(alone.finding.value().failure().property, "crash");
  EXPECT_EQ(alone.finding->events(), 60U);
  EXPECT_TRUE(alone.shortest);
  EXPECT_EQ(codec::write_record(crash({.jobs = 3}).finding.value().record),
            codec::write_record(alone.finding->record));
  EXPECT_EQ(crash({.traversal = Traversal::rerun}).finding.value().events(), 60U);
}

TEST(Explore, ACycleThatMissesTheGoalIsALassoThatReplays) {
  for (const Puzzle puzzle : {Puzzle::toggles, Puzzle::flickers}) {
    for (const Traversal traversal : {Traversal::breadth, Traversal::depth}) {
      const run::Outcome outcome = replayed(solve(puzzle, 0, {.traversal = traversal}));
      EXPECT_EQ(outcome.record.failure.value().property, "leaves");
      EXPECT_EQ(outcome.record.loop, 0U);
      EXPECT_EQ(outcome.events, 2U);
    }
  }
  EXPECT_EQ(solve(Puzzle::escapes, 0).verdict, verdict::Verdict::passed);
  EXPECT_EQ(solve(Puzzle::toggles, 0, {.max_depth = 0}).verdict, verdict::Verdict::inconclusive);
}

TEST(Explore, ExactModeKeepsCollidingStatesApartInCycles) {
  const ExploreOptions colliding{.exact = true, .fingerprint_bits = 1};
  EXPECT_EQ(replayed(solve(Puzzle::flickers, 0, colliding)).events, 2U);
  EXPECT_EQ(solve(Puzzle::escapes, 0, colliding).verdict, verdict::Verdict::passed);
}

TEST(Explore, UnsoundCombinationsAreRefused) {
  EXPECT_THAT(refusal(Puzzle::toggles, {.symmetry = true}), HasSubstr("liveness property leaves"));
  EXPECT_THAT(refusal(Puzzle::toggles, {.partial_order = true}), HasSubstr("fairness"));
  EXPECT_THAT(refusal(Puzzle::lopsided, {.symmetry = true}), HasSubstr("go on differently"));
  EXPECT_THAT(refusal(Puzzle::like_mail, {.partial_order = true}), HasSubstr("deliver is not"));
  EXPECT_THAT(refusal(Puzzle::forgetful, {}), HasSubstr("missing from a field list"));
  EXPECT_THROW(interleave({}, {.traversal = Traversal::breadth}), base::UsageError);
  EXPECT_THROW(interleave({}, {.partial_order = true, .preemptions = 1}), base::UsageError);
}

TEST(Explore, ReductionsGiveTheKnownCounts) {
  EXPECT_EQ(solve(Puzzle::grid, 9, {.symmetry = true}).states, 12U * 11 * 10 / 6);
  EXPECT_EQ(solve(Puzzle::grid, 9, {.partial_order = true}).states, (3U * 9) + 1);
}

TEST(Explore, EqualMessagesAreEachDelivered) {
  EXPECT_EQ(solve(Puzzle::like_mail, -1).states, 1U + 2 + 3 + 3);
  const ExploreReport report = solve(Puzzle::like_mail, 787);
  EXPECT_EQ(replayed(report).record.failure.value().property, "order");
}

TEST(Explore, ExactModeSurvivesAnEightBitHash) {
  const ExploreReport exact = solve(Puzzle::grid, 9, {.exact = true, .fingerprint_bits = 8});
  EXPECT_EQ(exact.states, 1000U);
  EXPECT_FALSE(exact.collision_odds);
  const ExploreReport lossy = solve(Puzzle::grid, 9, {.fingerprint_bits = 8});
  EXPECT_LE(lossy.states, 256U);
  EXPECT_GT(lossy.collision_odds, 0.99);
  EXPECT_NEAR(solve(Puzzle::grid, 9).collision_odds.value() * 0x1p64, 1000 * 999 / 2.0, 1);
}

TEST(Explore, LimitsMakeItInconclusive) {
  const auto doubts = [](Puzzle puzzle, int size, const ExploreOptions& options) {
    const ExploreReport report = solve(puzzle, size, options);
    EXPECT_EQ(report.verdict,
              report.doubts.empty() ? verdict::Verdict::passed : verdict::Verdict::inconclusive);
    EXPECT_EQ(report.complete, report.doubts.empty());
    return report.doubts;
  };
  EXPECT_THAT(doubts(Puzzle::grid, 3, {.max_states = 64, .max_depth = 9}), ElementsAre());
  EXPECT_THAT(doubts(Puzzle::grid, 3, {.max_states = 63}), Contains(HasSubstr("--max-states 63")));
  EXPECT_THAT(doubts(Puzzle::grid, 3, {.max_depth = 8}), Contains(HasSubstr("--max-depth 8")));
  EXPECT_THAT(doubts(Puzzle::far_corner, 3, {.max_depth = 8}), Contains(HasSubstr("--max-depth")));
  EXPECT_THAT(doubts(Puzzle::endless, 0, {.seconds = 0.02}), Contains(HasSubstr("--time")));
  EXPECT_THAT(doubts(Puzzle::endless, 0, {.memory = 1 << 20}), Contains(HasSubstr("--memory")));
  EXPECT_THAT(doubts(Puzzle::wide_choice, 1, {}), Contains(HasSubstr("amount")));
  EXPECT_THAT(doubts(Puzzle::reads_clock, 1, {}), Contains(HasSubstr("reads a clock")));
}

TEST(Explore, BoundedTimesAreAllTried) {
  const run::Outcome outcome = replayed(solve(Puzzle::timed, 1));
  EXPECT_EQ(outcome.record.failure.value().property, "punctual");
  EXPECT_EQ(outcome.record.steps.back().time, 5);
}

TEST(Explore, ADepthFirstPathTooLongForARecordIsStillAFailure) {
  const ExploreReport report =
      solve(Puzzle::far_corner, 340, {.traversal = Traversal::depth, .max_states = 5000});
  EXPECT_EQ(report.verdict, verdict::Verdict::failed);
  EXPECT_THAT(report.warnings, Contains(HasSubstr("corner fails after 1020 steps")));
}

TEST(Rerun, TriesEveryOrderOrOnlyThoseThatDiffer) {
  EXPECT_EQ(interleave({}, {.dynamic_reduction = false}).runs, 90U);  // 6! / (2! 2! 2!)
  const ExploreReport reduced = interleave({});
  EXPECT_EQ(reduced.verdict, verdict::Verdict::passed);
  EXPECT_EQ(reduced.runs, 1U);
}

TEST(Rerun, FindsTheShortestRaceWithinABoundOnPreemptions) {
  const ExploreReport report = interleave({.sharing = true});
  EXPECT_TRUE(report.shortest);
  EXPECT_EQ(replayed(report).events, 4U);
  EXPECT_EQ(interleave({.sharing = true}, {.preemptions = 0}).verdict,
            verdict::Verdict::inconclusive);
  EXPECT_EQ(interleave({.sharing = true}, {.preemptions = 1}).finding.value().preemptions(), 1U);
}

TEST(Rerun, StopsAtARunThatNeverEnds) {
  EXPECT_THAT(interleave({.spinning = true}).doubts, Contains(HasSubstr("had not ended")));
}

}  // namespace
}  // namespace simcheck::detail::explore
