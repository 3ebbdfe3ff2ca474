#include "raft.hpp"

#include <gtest/gtest.h>

#include <simcheck/properties/search/campaign.hpp>

namespace raft {
namespace {

using simcheck::Fault;
using simcheck::detail::search::CampaignReport;
using simcheck::detail::search::run_campaign;
using simcheck::detail::search::Verdict;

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
  std::size_t most_events;
};

class PlantedRaftBug : public testing::TestWithParam<Planted> {};

TEST_P(PlantedRaftBug, IsFoundAndShrunk) {
  const CampaignReport report =
      run_campaign("raft", {.bug = GetParam().bug, .seed = 1, .runs = 200'000});
  ASSERT_EQ(report.verdict, Verdict::failed);
  EXPECT_LE(report.findings[0].record.steps.size(), GetParam().most_events);
}

INSTANTIATE_TEST_SUITE_P(Raft, PlantedRaftBug,
                         testing::Values(Planted{"forgets-vote", 12}, Planted{"stale-vote", 12},
                                         Planted{"truncates-log", 15}, Planted{"no-log-check", 21},
                                         Planted{"figure-8", 36}),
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
