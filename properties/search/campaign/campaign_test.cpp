#include <gmock/gmock.h>

#include <simcheck/core/codec/files.hpp>
#include <simcheck/core/codec/formats.hpp>
#include <simcheck/core/codec/scratch.hpp>
#include <simcheck/properties/search/campaign/summary.hpp>
#include <simcheck/properties/search/corpus/corpus.hpp>
#include <simcheck/properties/search/corpus/regression.hpp>
#include <simcheck/properties/search/registry/plans.hpp>

namespace simcheck::detail::campaign {
namespace {

/// Today's version of the code under test. Workers inherit it.
struct Version {
  bool fixed = false;
  bool needs_priming = false;  // A new step must come before a write.
  std::optional<Ratio> odds = {};
} version;

/// A read after three torn writes fails `deep`, and one after a lone torn write fails `dull`.
struct Store {
  enum class Bug : std::uint8_t { none, planted };
  struct Plan {
    int size = 5;
    bool durable = true;
    std::vector<std::pair<NodeId, std::optional<bool>>> extras;
    SIMCHECK_FIELDS(range(size, 2, 9), fixed(durable), extras)
  };

  static std::string validate(const Plan& plan) { return plan.size == 7 ? "7 is unlucky" : ""; }

  void actions(Actions& enabled) const {
    enabled.add(version.needs_priming && !primed ? Word("prime") : "write");
    enabled.add("read");
  }

  void apply(const Action& action, Step& step) {
    const bool buggy = !version.fixed || bug == Bug::planted;
    primed = primed || action.is("prime");
    if (action.is("write")) {
      ++writes;
      torn += step.fault("tear", version.odds) ? 1 : 0;
    } else if (action.is("read")) {
      step.always("deep", !buggy || torn < 3);
      step.always("dull", !buggy || writes != 1 || torn != 1);
    }
  }

  [[nodiscard]] static std::uint64_t max_steps() { return 30; }

  Plan plan;
  Bug bug = Bug::none;
  int writes = 0;
  int torn = 0;
  bool primed = false;
  SIMCHECK_FIELDS(writes, torn, primed)
};
SIMCHECK_MODEL(Store, "store");

class Campaigns : public testing::Test {
 protected:
  void SetUp() override { version = {}; }

  CampaignReport check(CampaignOptions options = {}) {
    options.corpus = corpus.path();
    return run_campaign("store", options);
  }

  std::string put(const std::string& name, const std::string& lines) {
    std::filesystem::create_directories(corpus / "records/store");
    std::string path = corpus / ("records/store/" + name + ".record");
    codec::write_new_file(path, "SIMCHECK_RECORD 1\nmodel store\n" + lines + "end\n");
    return path;
  }

  static corpus::RecordReport status_of(const std::string& path) {
    process::ForkServer server;
    return corpus::Regressions(server).check(path);
  }

  codec::Scratch corpus;
  const std::string dull = "- write tear=1\n- read\nfails dull\n";
};

std::map<std::string, std::string> records_by_property(const CampaignReport& report) {
  std::map<std::string, std::string> records;
  for (const verdict::Finding& finding : report.findings) {
    records[finding.failure().property] = codec::write_record(finding.record);
  }
  return records;
}

TEST_F(Campaigns, GiveTheSameResultOnAnyNumberOfWorkers) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    CampaignOptions options{.seed = seed, .runs = 300, .jobs = 1, .keep_going = seed % 2 == 0};
    const CampaignReport one = run_campaign("store", options);
    options.jobs = 5;
    const CampaignReport five = run_campaign("store", options);
    EXPECT_EQ(records_by_property(one), records_by_property(five));
    EXPECT_EQ(one.findings.at(0).run, five.findings.at(0).run);
    EXPECT_EQ(show(static_cast<const Totals&>(one)), show(static_cast<const Totals&>(five)));
  }
}

TEST_F(Campaigns, ShardsThatDoNotLearnAddUpToTheWhole) {
  version.fixed = true;
  Totals sum;
  for (std::uint64_t index = 1; index <= 3; ++index)
    sum.add(check({.runs = 100, .shard = {index, 3}, .learn = false}));
  const CampaignReport whole = check({.runs = 100, .learn = false});
  EXPECT_EQ(whole.verdict, verdict::Verdict::passed);
  EXPECT_EQ(sum.runs, 100U);
  EXPECT_EQ(verdict::describe(sum.tally.faults), verdict::describe(whole.tally.faults));
  EXPECT_EQ(whole.audited_runs, 5U);  // 0, 1, 8, 27 and 64.
  EXPECT_EQ(check({.runs = 100, .thorough = true}).audited_runs, 100U);
}

TEST_F(Campaigns, ShrinkingNeverSlidesToADullerBugButKeepsThatToo) {
  put("lead",
      "bug planted\n- write\n- write tear=1\n- read\n- write tear=1\n- write tear=1\n- read\n");
  const CampaignReport report = check({.runs = 0});
  ASSERT_EQ(report.findings.size(), 2U) << describe(report);
  EXPECT_THAT(
      codec::write_record(report.findings[0].record),
      testing::HasSubstr("plan size=2 durable=true extras=[]\n- write tear=1\n- write tear=1\n"
                         "- write tear=1\n- read\nfails deep\n"));
  EXPECT_THAT(codec::write_record(report.findings[1].record), testing::HasSubstr(dull));
  EXPECT_EQ(corpus::record_paths(corpus.path()).size(), 3U);
}

TEST_F(Campaigns, ARecordOutlivesTheOddsAndTheSeedThatFoundIt) {
  const CampaignReport first = check({.seed = 1, .keep_going = true});
  const std::vector<std::string> paths = corpus::record_paths(corpus.path());
  ASSERT_EQ(paths.size(), 2U);
  version.odds = Ratio{1, 1'000'000'000};
  const CampaignReport second = check({.seed = 2, .keep_going = true});
  EXPECT_EQ(records_by_property(second), records_by_property(first));
  EXPECT_TRUE(second.findings.at(0).from_corpus);
  EXPECT_EQ(corpus::record_paths(corpus.path()), paths);
  EXPECT_EQ(corpus::keep_record(corpus.path(), first.findings[0].record), first.findings[0].path);
}

TEST_F(Campaigns, TheLogAloneRebuildsTheRecord) {
  const verdict::Finding finding = check().findings.at(0);
  const std::string log = describe(finding);
  const std::size_t begin = log.find("SIMCHECK_RECORD");
  EXPECT_EQ(
      codec::write_record(codec::read_record(log.substr(begin, log.find("\nRecord: ") - begin))),
      codec::read_file(finding.path, 1000));
}

TEST_F(Campaigns, SearchPastAKnownFailureOfTheSameSystemOnly) {
  put("dull", "plan durable=false\nknown \"by design\"\n" + dull);
  const auto properties = [&](const std::string& setting) {
    return records_by_property(check({.settings = {setting}, .keep_going = true}));
  };
  EXPECT_THAT(properties("durable=false"), testing::ElementsAre(testing::Key("deep")));
  EXPECT_THAT(properties("durable=true"), testing::Contains(testing::Key("dull")));
}

TEST_F(Campaigns, EachRecordStandsAsTheCodeHasChanged) {
  using enum corpus::RecordStatus;
  const std::string plain = put("plain", dull);
  const std::string planted = put("planted", "bug planted\n" + dull);
  const std::string excused = put("excused", "known soon\n" + dull);
  EXPECT_EQ(status_of(plain).status, failed);
  EXPECT_EQ(status_of(planted).note, "without its bug");
  EXPECT_EQ(status_of(excused).status, known);

  // The record diverges, but the bug is still there, a step away.
  version.needs_priming = true;
  EXPECT_THAT(status_of(plain).note,
              testing::HasSubstr("diverged at step 1: write is not enabled"));
  EXPECT_EQ(status_of(plain).status, failed);

  version.fixed = true;
  EXPECT_EQ(status_of(plain).status, diverged);
  EXPECT_EQ(status_of(plain).renewed.value().steps.size(), 2U);
  EXPECT_EQ(status_of(planted).status, failed);
  EXPECT_TRUE(status_of(planted).renewed);

  version.needs_priming = false;
  EXPECT_EQ(status_of(plain).status, passed);
  EXPECT_EQ(status_of(planted).status, passed);
  EXPECT_EQ(status_of(put("old", "- read\nfails renamed\n")).status, stale);
  EXPECT_EQ(status_of(put("unlucky", "plan size=7\n")).status, stale);
  EXPECT_EQ(status_of(put("drift", "- read\ndigest 0000000000000001\n")).status, drifted);
  EXPECT_EQ(status_of(put("damaged", "nonsense\n")).status, unreadable);
}

TEST_F(Campaigns, GeneratedPlansAreValidAndCoverTheirRanges) {
  const registry::Plans plans(registry::model_named("store"), {});
  std::set<int> sizes;
  std::size_t longest = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const Store::Plan plan = model::plan_from<Store>(plans.generate(seed, 100));
    sizes.insert(plan.size);
    longest = std::max(longest, plan.extras.size());
    EXPECT_TRUE(plan.durable);
  }
  EXPECT_THAT(sizes, testing::ElementsAre(2, 3, 4, 5, 6, 8, 9));
  EXPECT_EQ(longest, 25U);
}

TEST_F(Campaigns, BadSettingsAreRefusedByName) {
  const auto refusal = [](const std::string& setting, const std::string& words) {
    EXPECT_THAT([&] { run_campaign("store", {.settings = {setting}}); },
                testing::ThrowsMessage<base::UsageError>(testing::HasSubstr(words)));
  };
  refusal("size", "expected KEY=VALUE");
  refusal("sise=3", "no parameter \"sise\"; it has size, durable, extras");
  refusal("size=many", "expected a whole number");
  refusal("size=7", "7 is unlucky");
}

TEST_F(Campaigns, UsersTextStaysTextInPathsAndCommands) {
  const run::Record record{.setup = {"../up", ""}, .failure = model::Failure{"a/../b c"}};
  EXPECT_THAT(corpus::keep_record(corpus.path(), record),
              testing::HasSubstr("/records/___up/a____b_c."));
  EXPECT_EQ(verdict::shell_word("a/b.record"), "a/b.record");
  EXPECT_EQ(verdict::shell_word("it's $HOME"), R"('it'\''s $HOME')");
  EXPECT_EQ(verdict::shell_word("\x1b'"), R"($'\x1b\'')");
}

}  // namespace
}  // namespace simcheck::detail::campaign
