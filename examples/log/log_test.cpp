#include <gmock/gmock.h>

#include <string>
#include <utility>
#include <vector>

#include <simcheck/properties/search/campaign/campaign.hpp>

namespace simcheck::detail {
namespace {

TEST(Log, PassesWithNoBug) {
  const campaign::CampaignReport report = campaign::run_campaign("log", {.seed = 1, .jobs = 1});
  EXPECT_EQ(report.verdict, verdict::Verdict::passed);
}

TEST(Log, EachPlantedBugIsFound) {
  const std::vector<std::pair<std::string, std::string>> bugs = {
      {"no-file-sync", "no-lost-record"},       {"no-directory-sync", "no-lost-record"},
      {"rename-before-sync", "no-lost-record"}, {"keeps-torn-tail", "no-lost-record"},
      {"no-checksum", "no-invented-record"},    {"retries-sync", "no-lost-record"},
      {"trusts-cache", "no-lost-record"}};
  for (const auto& [bug, property] : bugs) {
    const campaign::CampaignReport report =
        campaign::run_campaign("log", {.bug = bug, .seed = 1, .jobs = 1, .shrink = false});
    ASSERT_EQ(report.findings.size(), 1U) << bug;
    EXPECT_EQ(report.findings.front().failure().property, property) << bug;
  }
}

}  // namespace
}  // namespace simcheck::detail
