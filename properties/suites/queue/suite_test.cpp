#include <gmock/gmock.h>

#include <simcheck/core/systems/queue/formats.hpp>
#include <simcheck/properties/search/campaign/campaign.hpp>
#include <simcheck/properties/suites/queue/laws.hpp>
#include <simcheck/properties/suites/queue/model.hpp>

namespace simcheck::detail::simlab {
namespace {

struct Minimum {
  std::string bug;
  std::string property;
  std::size_t events;
  std::size_t jobs;

  friend void PrintTo(const Minimum& minimum, std::ostream* out) { *out << minimum.bug; }
};

// Worked out from the queue's rules. A submission in mid-run costs an event and saves only a job,
// so no minimum has one.
const Minimum minima[] = {
    // The server must have a choice: one job in service and two waiting, then a completion.
    {"lifo", "fifo-order", 4, 3},
    // One arrival to schedule a completion; the next event ties with another arrival.
    {"arrivals-first", "event-order", 2, 2},
    // The first of two arrivals in one tick.
    {"unstable-order", "event-order", 1, 2},
    // One in service, two waiting, and the one that is dropped.
    {"lost-job", "job-conservation", 4, 4},
    // These three show as soon as a job starts and the generator is used.
    {"skips-draw", "matches-reference", 1, 1},
    {"global-rng", "replay-equality", 1, 1},
    {"forgets-rng", "snapshot-round-trip", 1, 1},
    // One in service, and two waiting out of the order of their ids.
    {"sorted-waiting", "fifo-order", 3, 3},
    // The newest event must have run: an arrival schedules a newer one, and its completion none.
    {"resets-sequence", "snapshot-round-trip", 2, 1},
    // One failed submission, to an empty queue.
    {"refusal-counts", "failed-call-changes-nothing", 1, 0},
    {"registers-early", "failed-call-changes-nothing", 1, 0},
    // One failed restore, with something to lose.
    {"clears-first", "failed-call-changes-nothing", 1, 1},
};

class QueueBug : public testing::TestWithParam<Minimum> {};

TEST_P(QueueBug, IsFoundAndShrunkToItsMinimumOnEverySeed) {
  const Minimum& minimum = GetParam();
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    const campaign::CampaignReport report = campaign::run_campaign(
        "queue", {.bug = minimum.bug, .seed = seed, .runs = 1000, .jobs = 1});
    ASSERT_FALSE(report.findings.empty()) << "seed " << seed;
    const verdict::Finding& finding = report.findings.front();
    const Value& plan = finding.record.setup.plan;
    SCOPED_TRACE(fmt::format("seed {}: {}\n{}", seed, text::to_text(plan), finding.trace));
    EXPECT_EQ(finding.failure().property, minimum.property);
    EXPECT_EQ(finding.events(), minimum.events);
    EXPECT_EQ(plan.find("jobs")->items.size(), minimum.jobs);
  }
}

INSTANTIATE_TEST_SUITE_P(, QueueBug, testing::ValuesIn(minima));

TEST(QueueSuite, HasAMinimumForEveryBug) {
  EXPECT_EQ(std::size(minima), registry::model_named("queue").type->bugs.size());
}

TEST(QueueSuite, PassesWithEveryRunAuditedAndEveryFaultInjected) {
  const campaign::CampaignReport report =
      campaign::run_campaign("queue", {.seed = 1, .runs = 300, .jobs = 1});
  EXPECT_EQ(report.verdict, verdict::Verdict::passed) << testing::PrintToString(report.doubts);
  EXPECT_EQ(report.audited_runs, 300U);
  for (const std::string& fault : fields::enumerator_names<Fault>()) {
    const std::uint64_t* count = report.tally.faults.find(Word::intern(fault));
    EXPECT_TRUE(count != nullptr && *count > 0) << fault;
  }
}

/// No planted bug breaks these three first.
TEST(QueueLaws, NoticeWhatTheyAreFor) {
  ReferenceQueue queue(Config{1, 2, 5});
  for (const JobId id : {1, 2}) queue.submit({3, id});
  queue.step();
  queue.step();
  const Snapshot before = queue.state();
  const Transition right = queue.next().value();
  queue.step();

  const auto broken_by = [&](void (*edit)(Transition&, Snapshot&)) {
    Transition transition = right;
    Snapshot after = queue.state();
    edit(transition, after);
    model::Tally tally;
    model::Judgement judgement(tally);
    Check check(judgement);
    check_transition(check, before, transition, after);
    check_state(check, after);
    return judgement.failure.value_or(model::Failure{"nothing"}).property;
  };
  EXPECT_EQ(broken_by([](Transition&, Snapshot&) {}), "nothing");
  EXPECT_EQ(broken_by([](Transition&, Snapshot& after) { after.clock = 2; }), "clock-never-falls");
  EXPECT_EQ(broken_by([](Transition& step, Snapshot&) { step.started->finish += 4; }),
            "duration-bounds");
  EXPECT_EQ(broken_by([](Transition& step, Snapshot& after) {
              step.started.reset();
              after.active.reset();
              after.waiting = {2};
            }),
            "no-idle-server");
}

}  // namespace
}  // namespace simcheck::detail::simlab
