#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <set>

#include <simcheck/properties/ranks/local_ranks.hpp>

namespace simcheck::detail {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;
using Names = std::set<std::string>;

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

std::string program(const std::string& plugin) { return SIMCHECK_PROGRAMS "/simcheck-" + plugin; }

/// What follows each `label` in the text, up to one of the `ends`.
Words all_after(const std::string& text, const std::string& label, const char* ends = ",}") {
  Words found;
  for (auto at = text.find(label); at != std::string::npos; at = text.find(label, at)) {
    at += label.size();
    found.push_back(text.substr(at, text.find_first_of(ends, at) - at));
  }
  return found;
}

class Spread : public testing::Test {
 protected:
  [[nodiscard]] std::string path(const std::string& name) const { return folder_ / name; }

  [[nodiscard]] Words check(const std::string& corpus) const {
    return {program("time_warp"), "check",     "--json", "--no-trace", "--jobs", "1",
            "--corpus",           path(corpus)};
  }

  /// A record's name is a hash of what it holds.
  [[nodiscard]] Names records(const std::string& corpus) const {
    Names names;
    std::error_code absent;
    for (const auto& file : fs::directory_iterator(path(corpus) + "/records/time-warp", absent)) {
      names.insert(file.path().filename());
    }
    return names;
  }

  /// It finds several failures, far apart.
  const Words campaign_ = {"--bug", "overlooks-transit", "--seed",     "1", "--runs",
                           "150",   "--keep-going",      "--no-shrink"};

 private:
  codec::Scratch folder_;
};

TEST_F(Spread, RunGivesOneDigestOnAnyNumberOfThreads) {
  for (const Words& model : {Words{"phold", "--set", "actors=40", "--set", "horizon=10"},
                             Words{"bank", "--set", "accounts=500", "--set", "closing=800"}}) {
    const std::string plan = path(model[0] + ".plan");
    std::ofstream(plan) << ranks::run_to_the_end(Words{program(model[0]), "plan"} + model).output;
    const Words run = {program(model[0]), "run", plan, "--json"};
    const ranks::RanksResult recorded = ranks::run_to_the_end(
        {program(model[0]), "record", plan, plan + ".record", "--json", "--no-trace"});
    const Words digest = all_after(recorded.output, "\"digest\":");
    ASSERT_EQ(digest.size(), 1U) << recorded.output;
    for (const Words& jobs : {Words{}, Words{"--jobs", "1"}, Words{"--jobs", "3"}}) {
      const ranks::RanksResult result = ranks::run_to_the_end(run + jobs);
      EXPECT_EQ(result.exit, 0) << result.output;
      EXPECT_EQ(all_after(result.output, "\"digest\":"), digest);
    }
  }
}

TEST_F(Spread, ShardsTogetherFindWhatTheWholeCampaignFinds) {
  // Shards cannot learn from one another, so only without learning do they make the same runs.
  const Words campaign = campaign_ + Words{"--no-learning"};
  const std::string whole = ranks::run_to_the_end(check("whole") + campaign).output;
  const Words expected = all_after(whole, "\"property\":");
  ASSERT_GE(expected.size(), 2U) << whole;

  Names found;
  int runs = 0;
  for (const std::string shard : {"1", "2", "3"}) {
    const std::string output =
        ranks::run_to_the_end(check(shard) + campaign + Words{"--shard", shard + "/3"}).output;
    for (const std::string& property : all_after(output, "\"property\":")) found.insert(property);
    runs += std::stoi(all_after(output, "\"runs\":").at(0));
    fs::copy(path(shard), path("merged"), fs::copy_options::recursive);  // Throws on a clash.
  }
  EXPECT_EQ(runs, 150);
  EXPECT_EQ(found, Names(expected.begin(), expected.end()));
  EXPECT_TRUE(std::ranges::includes(records("merged"), records("whole")));
  EXPECT_EQ(ranks::run_to_the_end({program("time_warp"), "corpus", "check", path("merged")}).exit,
            0);
}

class SpreadOverRanks : public Spread {
 protected:
  void SetUp() override {
    Spread::SetUp();
    if (!ranks::has_mpi) GTEST_SKIP() << "built without Open MPI";
  }

  /// Rank 1 sends itself a signal as soon as a shell command succeeds.
  static Words with_rank_signalled(const std::string& signal, const std::string& when) {
    return {"sh", "-c",
            "if [ $OMPI_COMM_WORLD_RANK = 1 ]; then (until " + when +
                "; do sleep 0.05; done; kill -" + signal + " $$) & fi; exec \"$@\"",
            "sh"};
  }
};

TEST_F(SpreadOverRanks, RanksFindExactlyWhatOneProcessFinds) {
  const ranks::RanksResult alone = ranks::run_to_the_end(check("alone") + campaign_);
  const ranks::RanksResult shared =
      ranks::run_on_local_ranks(check("shared") + campaign_ + Words{"--mpi"});
  EXPECT_EQ(shared.exit, 3);
  for (const char* key : {"\"property\":", "\"run\":", "\"runs\":", "\"events\":"}) {
    EXPECT_EQ(all_after(shared.output, key), all_after(alone.output, key)) << key;
  }
  EXPECT_EQ(records("shared"), records("alone"));
}

TEST_F(SpreadOverRanks, TheFirstRankAloneReportsAPass) {
  const ranks::RanksResult result = ranks::run_on_local_ranks(
      check("none") + Words{"--mpi", "--runs", "100", "--allow-unreached"});
  EXPECT_EQ(result.exit, 0);
  ASSERT_EQ(all_after(result.output, "\"verdict\":"), Words{"\"passed\""});

  // Every rank has used the first one's fresh seed.
  const Words seed = {"--runs", "100", "--seed", all_after(result.output, "\"seed\":").at(0)};
  EXPECT_EQ(all_after(ranks::run_to_the_end(check("none") + seed).output, "\"events\":"),
            all_after(result.output, "\"events\":"));
}

TEST_F(SpreadOverRanks, AKilledRankNeverGivesAPass) {
  for (const char* signal : {"KILL", "TERM"}) {
    const ranks::RanksResult result =
        ranks::run_on_local_ranks(with_rank_signalled(signal, "sleep 0.7") + check("none") +
                                  Words{"--mpi", "--time", "300", "--allow-unreached"});
    EXPECT_NE(result.exit, 0) << signal;
    EXPECT_EQ(result.output.find("passed"), std::string::npos) << result.output;
  }
}

TEST_F(SpreadOverRanks, RecordsOutliveAKilledRank) {
  const std::string found = "ls '" + path("kept") + "'/records/*/*.record >/dev/null 2>&1";
  const ranks::RanksResult result = ranks::run_on_local_ranks(
      with_rank_signalled("KILL", found) + check("kept") +
      Words{"--mpi", "--time", "300", "--bug", "unordered-output", "--keep-going", "--no-shrink"});
  EXPECT_NE(result.exit, 0);
  ASSERT_FALSE(records("kept").empty());
  const std::string record = path("kept") + "/records/time-warp/" + *records("kept").begin();
  EXPECT_EQ(ranks::run_to_the_end({program("time_warp"), "replay", record}).exit, 3);
}

}  // namespace
}  // namespace simcheck::detail
