#include <gmock/gmock.h>

#include <optional>
#include <string>
#include <utility>

#include <simcheck/core/codec/formats.hpp>
#include <simcheck/properties/search/campaign/summary.hpp>

namespace simcheck::detail::campaign {
namespace {

/// A client that sends its request once, and then only pings until its time is up.
struct Pinger {
  void actions(Actions& enabled) const {
    if (const std::optional<Action> next = calm()) enabled.add(*next);
    if (request == Request::sent) enabled.add_fault("drop");
  }

  [[nodiscard]] std::optional<Action> calm() const {
    if (request == Request::unsent) return Action("send");
    if (request == Request::sent) return Action("answer");
    return pings < 100 ? std::optional(Action("ping")) : std::nullopt;
  }

  void apply(const Action& action, Step& step) {
    if (action.is("send")) request = Request::sent;
    if (action.is("answer")) request = Request::answered;
    if (action.is("drop")) request = Request::lost;
    if (action.is("ping")) ++pings;
    step.eventually("answered", request == Request::answered);
  }

  enum class Request : std::uint8_t { unsent, sent, answered, lost };
  Request request = Request::unsent;
  int pings = 0;
  SIMCHECK_FIELDS(request, pings)
};
SIMCHECK_MODEL(Pinger, "pinger");

TEST(Liveness, TheReportFoldsCalmStepsAndSaysWhatIsStuck) {
  const verdict::Finding finding = run_campaign("pinger", {.seed = 1, .jobs = 1}).findings.at(0);
  EXPECT_EQ(finding.events(), 102U);
  EXPECT_THAT(finding.trace, testing::ContainsRegex("2  drop\n +3-102 +calm: ping 100\n"));
  EXPECT_THAT(finding.trace, testing::EndsWith("  stuck: answered has been unmet since step 1\n"
                                               "  last progress: step 2, drop, changed request\n"
                                               "  still changing: pings\n"
                                               "  state since: {request=lost pings=100}\n"));

  // The record in the log is short, and comes to the same failure.
  const std::string log = verdict::describe(finding);
  const run::Record printed = codec::read_record(log.substr(log.find("SIMCHECK_RECORD")));
  EXPECT_EQ(printed.steps.size(), 2U);
  EXPECT_EQ(replay(*registry::model_named("pinger").type, printed).record.digest,
            finding.record.digest);
}

/// A random run may put the reply off until after the end. A replay knows of no such delay.
struct LateReply {
  void actions(Actions& enabled) const {
    if (steps < 2) enabled.add(steps == 0 ? Word("ask") : Word("reply"));
  }
  [[nodiscard]] std::optional<Action> calm() const {
    return steps < 2 ? std::optional(Action(steps == 0 ? Word("ask") : Word("reply")))
                     : std::nullopt;
  }
  std::optional<Action> draw(Scheduler& scheduler) const {
    return steps == 1 && scheduler.random().below(2) == 0 ? std::nullopt : calm();
  }
  void apply(const Action& /*action*/, Step& step) { step.eventually("replied", ++steps == 2); }

  int steps = 0;
};
SIMCHECK_MODEL(LateReply, "late-reply");

TEST(Liveness, AGoalThatPendingEventsWouldMeetIsNoFailureAndNoSignOfNondeterminism) {
  const CampaignReport report = run_campaign("late-reply", {.runs = 50, .jobs = 1});
  EXPECT_EQ(report.verdict, verdict::Verdict::passed) << describe(report);
  EXPECT_THAT(report.warnings, testing::Contains(testing::HasSubstr("ended with events put off")));
}

/// It fails at its end only the first time in each process, and then takes one more step.
struct FlakyEnd {
  void actions(Actions& enabled) const {
    if (calm()) enabled.add("go");
  }
  [[nodiscard]] std::optional<Action> calm() const {
    return steps < (has_ended ? 2 : 1) ? std::optional(Action("go")) : std::nullopt;
  }
  void apply(const Action& /*action*/, Step& /*step*/) { ++steps; }
  void finish(Check& check) { check.always("settled", std::exchange(has_ended, true)); }

  static inline bool has_ended = false;
  int steps = 0;
};
SIMCHECK_MODEL(FlakyEnd, "flaky-end");

TEST(Liveness, AFailureThatASecondRunDoesNotRepeatIsStillAFinding) {
  // This shard's one run is number 2, which is not audited.
  const CampaignReport report = run_campaign("flaky-end", {.runs = 3, .jobs = 1, .shard = {3, 3}});
  EXPECT_EQ(report.verdict, verdict::Verdict::failed) << describe(report);
}

}  // namespace
}  // namespace simcheck::detail::campaign
