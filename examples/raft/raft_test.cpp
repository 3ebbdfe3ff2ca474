#include "raft.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <simcheck/properties/search/campaign/campaign.hpp>

namespace raft {
namespace {

using simcheck::Fault;
using simcheck::detail::campaign::CampaignReport;
using simcheck::detail::campaign::run_campaign;
using simcheck::detail::verdict::Verdict;

TEST(Raft, PassesOnAnyNumberOfNodesAndInBothEnvelopes) {
  for (const char* setting : {"nodes=1", "nodes=2", "nodes=3", "nodes=5", "timing=bounded",
                              "network.fifo=true", "network.partitions_hold=true"}) {
    const CampaignReport report =
        run_campaign("raft", {.settings = {setting}, .runs = 300, .jobs = 1});
    EXPECT_EQ(report.verdict, Verdict::passed) << setting;
  }
}

TEST(Raft, SurvivesASnapshotAtEveryStep) {
  const CampaignReport report = run_campaign("raft", {.settings = {"nodes=3", "horizon=500"},
                                                      .runs = 6,
                                                      .jobs = 1,
                                                      .thorough = true,
                                                      .allow_unreached = true});
  EXPECT_EQ(report.verdict, Verdict::passed);
  EXPECT_EQ(report.audited_runs, 6);
}

struct Planted {
  const char* bug;
  std::vector<std::string> properties;  // Those that its mistake can break first.
  std::size_t most_events = 0;          // When shrunk; 0 if the test does not shrink it.
};

// A leader without a majority's votes either shares its term, or lacks what a majority has.
const std::vector<std::string> wrong_leader = {"election-safety", "leader-completeness"};
// An entry that is committed too soon or lost is missed by a leader, a server or a client.
const std::vector<std::string> lost_entry = {"leader-completeness", "state-machine-safety",
                                             "durability", "linearizability"};

const std::vector<Planted> planted_bugs = {
    {"counts-vote-twice", wrong_leader},
    {"stale-vote", wrong_leader, 12},
    {"clears-vote", wrong_leader},
    {"forgets-vote", wrong_leader, 13},
    {"vote-for-zero", wrong_leader},
    {"no-log-check", {"leader-completeness"}, 21},
    {"ambiguous-index", {"log-matching"}},
    {"truncates-log", lost_entry, 27},
    {"commit-falls", {"commit-never-falls"}},
    {"match-falls", {"match-never-falls"}},
    {"commonest-match", lost_entry},
    {"figure-8", lost_entry, 36},
    {"commit-stalls", {"progress"}},
    {"early-read", {"linearizability"}},
    {"unsynced-log", lost_entry},
};

TEST(Raft, EveryPlantedBugIsSearchedFor) {
  std::vector<std::string> names;
  names.reserve(std::size(planted_bugs));
  for (const Planted& planted : planted_bugs) names.emplace_back(planted.bug);
  EXPECT_EQ(names, simcheck::detail::registry::model_named("raft").type->bugs);
}

class PlantedRaftBug : public testing::TestWithParam<Planted> {};

TEST_P(PlantedRaftBug, BreaksItsProperty) {
  const auto& [bug, properties, most_events] = GetParam();
  const CampaignReport report =
      run_campaign("raft", {.bug = bug, .seed = 1, .runs = 200'000, .shrink = most_events > 0});
  ASSERT_EQ(report.verdict, Verdict::failed);
  EXPECT_THAT(properties, testing::Contains(report.findings[0].failure().property));
  if (most_events > 0) {
    EXPECT_LE(report.findings[0].record.steps.size(), most_events);
  }
}

INSTANTIATE_TEST_SUITE_P(Raft, PlantedRaftBug, testing::ValuesIn(planted_bugs),
                         [](const auto& test) {
                           std::string name = test.param.bug;
                           std::erase(name, '-');
                           return name;
                         });

std::optional<NodeId> leader_of(const Raft::Cluster& cluster) {
  for (const NodeId id : cluster.nodes()) {
    const auto* server = cluster.node<Server>(id);
    if (server != nullptr && server->role == Role::leader) return id;
  }
  return std::nullopt;
}

TEST(Raft, KeepsItsLogThroughTheLossOfAllPower) {
  simcheck::ScriptedCluster<Raft> cluster;
  cluster.run_for(2000);
  const Server before = *cluster->node<Server>(leader_of(*cluster).value());
  ASSERT_GT(before.commit, 3);
  for (const NodeId id : cluster->nodes()) cluster.inject(Fault::crash, {id});
  for (const NodeId id : cluster->nodes()) cluster.inject(Fault::restart, {id});
  EXPECT_EQ(cluster.run_for(1000), simcheck::RunEnd::drained) << cluster.failure();

  const Server& after = *cluster->node<Server>(leader_of(*cluster).value());
  EXPECT_GT(after.term, before.term);
  ASSERT_GT(after.commit, before.commit);
  EXPECT_TRUE(
      std::equal(before.log.begin(), before.log.begin() + before.commit, after.log.begin()));
}

}  // namespace
}  // namespace raft
