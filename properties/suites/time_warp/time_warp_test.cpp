#include <gtest/gtest.h>

#include <simcheck/properties/search/summary.hpp>

namespace simcheck::detail {
namespace {

TEST(TimeWarp, EveryInterleavingGivesTheSequentialResult) {
  const search::CampaignReport report = search::run_campaign("time-warp", {.seed = 1, .jobs = 1});
  EXPECT_EQ(report.verdict, search::Verdict::passed) << search::describe(report, {});
}

TEST(TimeWarp, EveryPlantedBugIsFound) {
  const std::vector<std::string>& bugs = search::model_named("time-warp").type->bugs;
  EXPECT_EQ(bugs.size(), 5U);
  for (const std::string& bug : bugs) {
    const search::CampaignReport report =
        search::run_campaign("time-warp", {.bug = bug, .seed = 1, .jobs = 1, .shrink = false});
    ASSERT_EQ(report.verdict, search::Verdict::failed) << bug;
    EXPECT_FALSE(report.findings[0].nondeterministic) << search::describe(report, {});
  }
}

}  // namespace
}  // namespace simcheck::detail
