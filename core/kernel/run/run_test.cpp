#include <gmock/gmock.h>

#include <locale>
#include <set>

#include <simcheck/core/kernel/base/event_queue.hpp>
#include <simcheck/core/kernel/model/typed_instance.hpp>
#include <simcheck/core/kernel/run/audit.hpp>
#include <simcheck/core/kernel/run/trace_recorder.hpp>

namespace simcheck::detail::run {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Letters are posted, and delivered in any order. Delivering one with a 7 on it fails.
struct Post {
  enum class Bug : std::uint8_t { none, unsaved_field, extra_draw };
  struct Letter {
    std::int64_t text = 0;
    std::uint32_t cause = 0;
    SIMCHECK_FIELDS(text, bookkeeping(cause))
  };

  explicit Post(Bug planted) : bug(planted) {}

  void actions(Actions& enabled) const {
    if (posted < 6) enabled.add("post");
    for (std::size_t i = 0; i < letters.size(); ++i) {
      Action& deliver = enabled.add("deliver");
      deliver.handle = i;
      deliver.cause = letters[i].cause;
    }
  }

  void apply(const Action& action, Step& step) {
    if (bug == Bug::unsaved_field) step.output("steps", ++unsaved);
    if (action.is("post")) {
      if (bug == Bug::extra_draw) step.integer("stamp", 0, 9);
      letters.push_back({step.integer("text", 0, 9), step.number()});
      ++posted;
      return;
    }
    const std::int64_t text = letters[action.handle].text;
    letters.erase(letters.begin() + std::ptrdiff_t(action.handle));
    step.output("read", text * 1'000'000);
    step.always("no-seven", text != 7);
  }

  Bug bug;
  int posted = 0;
  int unsaved = 0;
  std::vector<Letter> letters;
  SIMCHECK_FIELDS(posted, letters)
};

const model::ModelType& post_type = model::model_type<Post>();

Outcome random_post(std::uint64_t seed, const std::string& bug = "", RunOptions options = {}) {
  Scheduler scheduler(seed);
  return run_at_random(post_type, {"post", bug}, scheduler, std::move(options));
}

RecordedStep posting(std::uint32_t id, std::int64_t text) {
  return {.action = Action("post"), .choices = {{"text", 0, text}}, .id = id};
}

TEST(Run, ARecordReplaysExactlyAndTheFastPathTakesTheSameSteps) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const Outcome first = random_post(seed);
    const Outcome again = replay(post_type, first.record);
    EXPECT_TRUE(again.exact);
    EXPECT_EQ(show(again.record), show(first.record));

    Scheduler scheduler(seed);
    run::Run fast(post_type, {"post"}, {.recording = false});
    fast.run_unrecorded(scheduler);
    EXPECT_EQ(fast.events(), first.events);
    EXPECT_EQ(fast.failure().has_value(), first.record.failure.has_value());
  }
}

TEST(Run, TolerantReplaySkipsWhatIsNotEnabled) {
  const RecordedStep deliver{Action("deliver")};
  const Outcome outcome = replay(post_type, {.steps = {deliver, posting(0, 7), deliver}});
  EXPECT_THAT(outcome.skipped, ElementsAre(0));
  EXPECT_FALSE(outcome.exact);
  EXPECT_EQ(outcome.record.failure.value().property, "no-seven");
}

TEST(Run, AmongLikeActionsReplayTakesThatWithTheSameCauseOrElseTheOldest) {
  const auto fails_given_cause = [](std::uint32_t cause) {
    const RecordedStep deliver{.action = Action("deliver"), .cause = cause, .rank = 3};
    const Record record{.steps = {posting(10, 1), posting(20, 7), posting(30, 2), deliver}};
    return replay(post_type, record).record.failure.has_value();
  };
  EXPECT_TRUE(fails_given_cause(20));
  EXPECT_FALSE(fails_given_cause(30));
  EXPECT_FALSE(fails_given_cause(99));
}

TEST(Run, ARecordSurvivesAnAddedDraw) {
  const Record record{.setup = {"post", "extra-draw"},
                      .steps = {posting(0, 7), {Action("deliver")}}};
  EXPECT_TRUE(replay(post_type, record).record.failure);
}

TEST(Run, ASnapshotGoesOnToTheSameDigest) {
  const Outcome whole = run_calmly(post_type, {"post"});
  ASSERT_GT(whole.events, 3U);
  run::Run first(post_type, {"post"});
  first.start();
  while (first.events() < 3) first.step_calmly();
  run::Run second(post_type, {"post"});
  second.resume(first.snapshot());
  follow_calm_tail(second);
  EXPECT_EQ(second.digest(), whole.record.digest);
}

TEST(Run, AnAuditFindsAFieldThatTheListLacks) {
  const auto audit_of = [](const std::string& bug) {
    const Record record{.setup = {"post", bug},
                        .steps = {posting(0, 1), posting(0, 2), posting(0, 3)}};
    const auto execute = [&](RunOptions options) {
      return replay(post_type, record, std::move(options));
    };
    return audit(post_type, execute, {}).outcome;
  };
  const Outcome outcome = audit_of("unsaved-field");
  EXPECT_EQ(outcome.record.failure.value().property, model::round_trip_property);
  EXPECT_EQ(outcome.events, 2U);  // The first step before which the field is not 0.
  EXPECT_FALSE(audit_of("").record.failure);
}

TEST(Run, AChoiceOutsideARunIsAnError) { EXPECT_THROW(Step::current(), std::logic_error); }

// The same figure must come from every compiler, optimised or not, first or last in a process.
TEST(Run, TheDigestIsGoldenInAnyLocale) {
  struct Grouping : std::numpunct<char> {
    [[nodiscard]] char do_thousands_sep() const override { return '.'; }
    [[nodiscard]] std::string do_grouping() const override { return "\3"; }
  };
  constexpr std::uint64_t golden = 2549349179233550573;
  EXPECT_EQ(random_post(5).record.digest, golden);
  for (std::uint64_t seed = 0; seed < 100; ++seed) random_post(seed);

  const std::locale before = std::locale::global(std::locale(std::locale(), new Grouping));
  TraceRecorder recorder;
  const Outcome outcome = random_post(5, "", recorder.options());
  EXPECT_EQ(outcome.record.digest, golden);
  EXPECT_THAT(trace_text(outcome.record, recorder.step_traces()), HasSubstr("000000"));
  std::locale::global(before);
}

TEST(Random, IsSplitMix64) {
  // The first outputs of the reference generator from the seed 1234567.
  Random random(1234567);
  EXPECT_EQ(random.next(), 6457827717110365317U);
  EXPECT_EQ(random.next(), 3203168211198807973U);
}

TEST(EventQueue, AgreesWithASortedSet) {
  Random random(1);
  base::EventQueue<std::uint64_t> queue;
  std::multiset<std::uint64_t> reference;
  for (int i = 0; i < 5000; ++i) {
    if (reference.empty() || random.below(5) < 3) {
      queue.push(*reference.insert(random.below(100)));
    } else {
      const std::size_t position = random.flip({1, 2}) ? 0 : random.below(queue.size());
      reference.erase(reference.find(queue.remove(position)));
    }
    ASSERT_EQ(queue.size(), reference.size());
    ASSERT_TRUE(queue.empty() || queue.top() == *reference.begin());
  }
}

}  // namespace
}  // namespace simcheck::detail::run
