#include <gtest/gtest.h>

#include <simcheck/properties/search/campaign/summary.hpp>

namespace simcheck::detail {
namespace {

TEST(TimeWarp, EveryInterleavingGivesTheSequentialResult) {
  const campaign::CampaignReport report =
      campaign::run_campaign("time-warp", {.seed = 1, .jobs = 1});
  EXPECT_EQ(report.verdict, verdict::Verdict::passed) << campaign::describe(report, {});
}

TEST(TimeWarp, EveryPlantedBugIsFound) {
  const std::vector<std::string>& bugs = registry::model_named("time-warp").type->bugs;
  EXPECT_EQ(bugs.size(), 5U);
  for (const std::string& bug : bugs) {
    const campaign::CampaignReport report =
        campaign::run_campaign("time-warp", {.bug = bug, .seed = 1, .jobs = 1, .shrink = false});
    ASSERT_EQ(report.verdict, verdict::Verdict::failed) << bug;
    EXPECT_FALSE(report.findings[0].nondeterministic) << campaign::describe(report, {});
  }
}

}  // namespace
}  // namespace simcheck::detail
