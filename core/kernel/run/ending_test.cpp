#include <gmock/gmock.h>

#include <set>

#include <simcheck/core/kernel/model/typed_instance.hpp>
#include <simcheck/core/kernel/run/audit.hpp>

// How a run starts, and the ways in which it can end.
namespace simcheck::detail::run {
namespace {

/// Rolls a die at the start, and then as its bug says.
struct Dice {
  enum class Bug : std::uint8_t { none, six, never_done, never_met, rejects, gives_up, dies_last };

  Dice(const Dice&) = delete;
  Dice& operator=(const Dice&) = delete;
  explicit Dice(Bug planted) : bug(planted) {}
  ~Dice() {
    if (bug == Bug::dies_last) Step::current().always("destructor", false);
  }

  void start(Step& step) { first = step.integer("first", 1, 6); }
  void actions(Actions& enabled) const {
    if (!done() || bug == Bug::never_met) enabled.add("roll");
  }
  void apply(const Action& /*action*/, Step& step) {
    ++rolls;
    step.output("first", first);
    if (bug == Bug::six) step.always("no-six", first != 6);
    if (bug == Bug::never_met) step.eventually("seven", false);
    if (bug == Bug::rejects) throw model::Rejected{"always"};
    if (bug == Bug::gives_up) step.inconclusive("the die fell off the table");
    if (bug == Bug::gives_up) throw std::runtime_error("no die");
  }
  [[nodiscard]] bool done() const { return rolls >= 2 && bug != Bug::never_done; }
  [[nodiscard]] std::uint64_t max_steps() const { return 5; }

  Bug bug;
  std::int64_t first = 0;
  int rolls = 0;
};

const model::ModelType& dice = model::model_type<Dice>();

TEST(Start, ItsChoicesVaryAndTheRecordKeepsThem) {
  std::set<std::uint64_t> digests;
  int failures = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Scheduler scheduler(seed);
    const Outcome first = run_at_random(dice, {"dice", "six"}, scheduler);
    digests.insert(*first.record.digest);
    failures += first.record.failure ? 1 : 0;
    EXPECT_TRUE(replay(dice, first.record).exact);

    Scheduler again(seed);
    run::Run fast(dice, {"dice", "six"}, {.recording = false});
    fast.run_unrecorded(again);
    EXPECT_EQ(fast.failure().has_value(), first.record.failure.has_value());
  }
  EXPECT_EQ(digests.size(), 6U);
  EXPECT_GT(failures, 0);
}

/// The tally of one run, which must be the same whether or not the run is recorded.
model::Tally tally_of(const std::string& bug) {
  model::Tally recorded;
  model::Tally unrecorded;
  Scheduler scheduler(1);
  EXPECT_FALSE(run_at_random(dice, {"dice", bug}, scheduler, {.tally = &recorded}).record.failure);
  run::Run(dice, {"dice", bug}, {.recording = false, .tally = &unrecorded})
      .run_unrecorded(scheduler);
  EXPECT_EQ(show(recorded), show(unrecorded));
  return recorded;
}

TEST(Ending, ARunThatIsCutOffCountsWhatItLacked) {
  EXPECT_EQ(show(tally_of("").unmet), "[]");
  EXPECT_EQ(show(tally_of("never-done").unmet), "[{word=done() value=1}]");
  EXPECT_EQ(show(tally_of("never-met").unmet), "[{word=seven value=1}]");
}

TEST(Ending, ARejectedOrUndecidedRunIsNoFailure) {
  EXPECT_EQ(show(tally_of("rejects").rejected), "[{word=always value=1}]");
  EXPECT_EQ(tally_of("gives-up").inconclusive.size(), 1U);
  const Outcome outcome = replay(dice, {.setup = {"dice", "rejects"}, .steps = {{Action("roll")}}});
  EXPECT_TRUE(outcome.rejected);
  EXPECT_FALSE(outcome.exact);
}

TEST(Ending, ADestructorFailsOnlyARunThatCameToItsEnd) {
  Record record{.setup = {"dice", "dies-last"}, .steps = {{Action("roll")}}};
  EXPECT_FALSE(replay(dice, record).record.failure);
  record.steps.push_back({Action("roll")});
  EXPECT_EQ(replay(dice, record).record.failure.value().property, "destructor");
}

TEST(Ending, AReplayTakesAllOfARecordThatIsLongerThanTheLimit) {
  const Record record{.setup = {"dice", "never-done"},
                      .steps = std::vector(9, RecordedStep{Action("roll")})};
  EXPECT_EQ(replay(dice, record).events, 9U);
}

/// Tosses a coin for ever, and never meets its goal.
struct Coin {
  enum class Bug : std::uint8_t { none, fair };

  void actions(Actions& enabled) const { enabled.add("toss"); }
  void apply(const Action& /*action*/, Step& step) const {
    bug == Bug::fair ? step.fair_flip("heads") : step.flip("heads");
    step.eventually("rests", false);
  }

  Bug bug;
};

TEST(Loop, IsFairOnlyIfEachFairChoiceGivesEveryAnswer) {
  const RecordedStep tails{Action("toss")};
  const RecordedStep heads{.action = Action("toss"), .choices = {{"heads", 0, 1}}};
  const auto fails = [](const std::string& bug, const std::vector<RecordedStep>& steps) {
    const Record record{.setup = {"coin", bug}, .steps = steps, .loop = 0};
    return replay(model::model_type<Coin>(), record).record.failure.has_value();
  };
  EXPECT_TRUE(fails("", {tails}));
  EXPECT_FALSE(fails("fair", {tails, tails}));
  EXPECT_TRUE(fails("fair", {tails, heads}));
}

}  // namespace
}  // namespace simcheck::detail::run
