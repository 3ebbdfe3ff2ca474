#include <gtest/gtest.h>

#include <simcheck/properties/search/campaign/campaign.hpp>

namespace simcheck::detail {
namespace {

TEST(QueueingSuite, TheEngineKeepsItsInvariantsAndEveryFeatureIsReached) {
  const campaign::CampaignReport report =
      campaign::run_campaign("queueing", {.seed = 1, .runs = 1000, .jobs = 1});
  EXPECT_EQ(report.verdict, verdict::Verdict::passed)
      << (report.findings.empty() ? "" : report.findings[0].trace);
  EXPECT_GT(report.audited_runs, 0U);
}

using Planted = std::pair<std::string, std::string>;
class QueueingBug : public testing::TestWithParam<Planted> {};

TEST_P(QueueingBug, IsFoundAndShrinksToAFewStationsAndEvents) {
  const auto& [bug, property] = GetParam();
  const campaign::CampaignReport report =
      campaign::run_campaign("queueing", {.bug = bug, .seed = 1, .runs = 5000, .jobs = 1});
  ASSERT_FALSE(report.findings.empty());
  const verdict::Finding& finding = report.findings[0];
  EXPECT_EQ(finding.failure().property, property) << finding.trace;
  EXPECT_LE(finding.events(), 12U) << finding.trace;
  EXPECT_LE(finding.record.setup.plan.find("stations")->items.size(), 3U);
}

INSTANTIATE_TEST_SUITE_P(
    Planted, QueueingBug,
    testing::Values(Planted{"blocked-job-finishes-again", "one-completion-a-visit"},
                    Planted{"serves-while-down", "no-service-while-down"},
                    Planted{"preemption-overfills", "capacity"},
                    Planted{"equal-priority-waits", "preemption"},
                    Planted{"signal-turns-clock-back", "time-never-falls"},
                    Planted{"returning-job-keeps-its-turn", "fcfs-order"},
                    Planted{"reneged-job-keeps-its-place", "occupancy"},
                    Planted{"patience-outlasts-the-wait", "only-waiting-jobs-renege"},
                    Planted{"quorum-lets-all-through", "jobs-conserved"}));

}  // namespace
}  // namespace simcheck::detail
