#include <gmock/gmock.h>

#include <set>
#include <string>
#include <vector>

#include <simcheck/properties/search/campaign.hpp>

namespace simcheck::detail {
namespace {

/// The properties that fail.
std::set<std::string> failures_with(const std::string& journal, const std::string& synchronous) {
  const search::CampaignReport report = search::run_campaign(
      "sqlite", {.settings = {"journal=" + journal, "synchronous=" + synchronous},
                 .seed = 1,
                 .runs = 200,
                 .jobs = 1,
                 .keep_going = true,
                 .shrink = false});
  EXPECT_NE(report.verdict, search::Verdict::inconclusive);
  std::set<std::string> properties;
  for (const search::Finding& finding : report.findings) {
    EXPECT_FALSE(finding.nondeterministic);
    properties.insert(finding.failure().property);
  }
  return properties;
}

// What is expected here is what SQLite documents for `PRAGMA synchronous` and `journal_mode`.

TEST(Sqlite, KeepsEveryCommitWhereItPromisesTo) {
  EXPECT_THAT(failures_with("wal", "full"), testing::IsEmpty());
  EXPECT_THAT(failures_with("delete", "extra"), testing::IsEmpty());
}

TEST(Sqlite, StaysWholeWhereItPromisesOnlyThat) {
  EXPECT_THAT(failures_with("wal", "normal"), testing::ElementsAre("no-lost-commit"));
  EXPECT_THAT(failures_with("delete", "full"), testing::ElementsAre("no-lost-commit"));
}

TEST(Sqlite, IsCorruptedWhereItPromisesNothing) {
  EXPECT_THAT(failures_with("wal", "off"), testing::IsSupersetOf({"intact", "no-lost-commit"}));
  EXPECT_THAT(failures_with("memory", "full"), testing::Contains("intact"));
}

TEST(Sqlite, EachKnownRecordStillFailsAsItSays) {
  const search::CampaignReport report = search::run_campaign(
      "sqlite", {.runs = 0, .jobs = 1, .corpus = SIMCHECK_SOURCE_DIR "/corpus"});
  EXPECT_GT(report.records_replayed, 0U);
  EXPECT_EQ(report.known.size(), report.records_replayed);
}

}  // namespace
}  // namespace simcheck::detail
