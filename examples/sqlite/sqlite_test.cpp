#include <gmock/gmock.h>

#include <set>
#include <string>
#include <vector>

#include <simcheck/properties/search/campaign/campaign.hpp>

namespace simcheck::detail {
namespace {

/// The properties that fail, on a disk and at moments where the two known failures cannot.
std::set<std::string> failures_of(const std::string& model, const std::string& journal,
                                  const std::string& synchronous) {
  const campaign::CampaignReport report = campaign::run_campaign(
      model, {.settings = {"journal=" + journal, "synchronous=" + synchronous,
                           "tears_ruin_sectors=false", "crashes_in_creation=false"},
              .seed = 1,
              .runs = 200,
              .jobs = 1,
              .learn = false,
              .keep_going = true,
              .shrink = false});
  EXPECT_NE(report.verdict, verdict::Verdict::inconclusive);
  std::set<std::string> properties;
  for (const verdict::Finding& finding : report.findings) {
    EXPECT_FALSE(finding.nondeterministic);
    properties.insert(finding.failure().property);
  }
  return properties;
}

/// Our VFS and SQLite's own must give the same verdicts.
class Sqlite : public testing::TestWithParam<const char*> {
 protected:
  static std::set<std::string> failures_with(const std::string& journal,
                                             const std::string& synchronous) {
    return failures_of(GetParam(), journal, synchronous);
  }
};

INSTANTIATE_TEST_SUITE_P(Adapter, Sqlite, testing::Values("sqlite"));
#ifdef SIMCHECK_HAS_SQLITE_UNIX
INSTANTIATE_TEST_SUITE_P(OwnVfs, Sqlite, testing::Values("sqlite-unix"));
#endif

// What is expected here is what SQLite documents for `PRAGMA synchronous` and `journal_mode`.

TEST_P(Sqlite, KeepsEveryCommitWhereItPromisesTo) {
  EXPECT_THAT(failures_with("wal", "full"), testing::IsEmpty());
  EXPECT_THAT(failures_with("delete", "extra"), testing::IsEmpty());
}

TEST_P(Sqlite, StaysWholeWhereItPromisesOnlyThat) {
  EXPECT_THAT(failures_with("wal", "normal"), testing::ElementsAre("no-lost-commit"));
  EXPECT_THAT(failures_with("delete", "full"), testing::ElementsAre("no-lost-commit"));
}

TEST_P(Sqlite, IsCorruptedWhereItPromisesNothing) {
  EXPECT_THAT(failures_with("wal", "off"), testing::IsSupersetOf({"intact", "no-lost-commit"}));
  EXPECT_THAT(failures_with("memory", "full"), testing::Contains("intact"));
}

TEST(SqliteCorpus, EachKnownRecordStillFailsAsItSays) {
  const campaign::CampaignReport report = campaign::run_campaign(
      "sqlite", {.runs = 0, .jobs = 1, .corpus = SIMCHECK_SOURCE_DIR "/corpus"});
  EXPECT_GT(report.records_replayed, 0U);
  EXPECT_EQ(report.known.size(), report.records_replayed);
}

}  // namespace
}  // namespace simcheck::detail
