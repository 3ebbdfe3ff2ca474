#include <gmock/gmock.h>

#include <string>
#include <vector>

#include <simcheck/properties/search/campaign/campaign.hpp>

namespace simcheck::detail {
namespace {

using ::testing::IsEmpty;
using ::testing::IsSupersetOf;

std::vector<std::string> names_of(const std::vector<verdict::Finding>& findings) {
  std::vector<std::string> names;
  for (const verdict::Finding& finding : findings) {
    const model::Failure& failure = finding.failure();
    names.push_back(failure.site.empty() ? failure.property : failure.site);
  }
  return names;
}

TEST(Libraft, SurvivesCrashes) {
  const campaign::CampaignReport report =
      campaign::run_campaign("libraft", {.seed = 1, .runs = 200, .jobs = 1});
  EXPECT_THAT(names_of(report.findings), IsEmpty());
  EXPECT_EQ(report.verdict, verdict::Verdict::passed);
  // The plan has no budget for torn writes. Every kind of fault that it does have must take effect.
  EXPECT_THAT(report.warnings, testing::ElementsAre("the fault torn-write never took effect"));
}

// A server that has applied the lost write may be the first to notice, and shut itself down.
TEST(Libraft, LosesAWriteUnderPartitions) {
  const campaign::CampaignReport report = campaign::run_campaign(
      "libraft", {.settings = {"faults=partitions"}, .seed = 6, .runs = 30'000, .jobs = 1});
  ASSERT_FALSE(report.findings.empty());
  const verdict::Finding& finding = report.findings.front();
  EXPECT_THAT(finding.failure().property,
              testing::AnyOf("no-lost-write", "replicas-agree", "stays-up"));
  EXPECT_FALSE(finding.nondeterministic);
  EXPECT_LE(finding.events(), 80U);
}

TEST(Libraft, CrashesAndDivergesOnDiskErrors) {
  const campaign::CampaignReport report = campaign::run_campaign(
      "libraft",
      {.settings = {"faults=disk"}, .seed = 1, .runs = 200, .jobs = 1, .keep_going = true});
  EXPECT_THAT(names_of(report.findings), IsSupersetOf({"SIGSEGV in libraft", "replicas-agree"}));
  for (const verdict::Finding& finding : report.findings) {
    EXPECT_FALSE(finding.nondeterministic);
    EXPECT_LE(finding.events(), 40U);
  }
}

TEST(Libraft, EachKnownRecordStillFailsAsItSays) {
  const campaign::CampaignReport report = campaign::run_campaign(
      "libraft", {.runs = 0, .jobs = 1, .corpus = SIMCHECK_SOURCE_DIR "/corpus"});
  EXPECT_GT(report.records_replayed, 0U);
  EXPECT_EQ(report.known.size(), report.records_replayed);
}

}  // namespace
}  // namespace simcheck::detail
