#include "election.hpp"

#include <gtest/gtest.h>

#include <simcheck/properties/search/campaign/campaign.hpp>

namespace election {
namespace {

using simcheck::Fault;
using simcheck::RunEnd;
using simcheck::detail::campaign::run_campaign;
using Scripted = simcheck::ScriptedCluster<Election>;

Election::Plan five_nodes() {
  Election::Plan plan;
  plan.nodes = 5;
  return plan;
}

NodeId newest_leader(const Scripted& cluster) { return cluster->system().leaders.rbegin()->second; }

TEST(Election, PassesASearch) {
  const auto report = run_campaign("election", {.seed = 1, .runs = 300, .jobs = 1});
  EXPECT_EQ(report.verdict, simcheck::detail::verdict::Verdict::passed);
}

TEST(Election, EachPlantedBugIsFoundAndShrunk) {
  struct Case {
    const char* bug;
    const char* property;
    std::size_t most_events;
  };
  for (const auto& [bug, property, most_events] : {
           Case{"forgets-vote", "one-vote-a-term", 8},
           Case{"skips-sync", "one-vote-a-term", 8},
           Case{"stale-vote", "one-leader-a-term", 14},
           Case{"counts-twice", "one-leader-a-term", 14},
           Case{"clears-vote", "one-vote-a-term", 10},
           Case{"never-retries", "convergence", 10},
       }) {
    SCOPED_TRACE(bug);
    const auto report =
        run_campaign("election", {.bug = bug, .seed = 1, .runs = 50'000, .jobs = 1});
    ASSERT_FALSE(report.findings.empty());
    EXPECT_EQ(report.findings[0].failure().property, property);
    EXPECT_LE(report.findings[0].events(), most_events);
  }
}

TEST(Election, ALeaderThatCrashesIsReplacedAndRemembersItsBallot) {
  Scripted cluster(five_nodes(), 1);
  cluster.run_for(500);
  ASSERT_TRUE(Election::settled(*cluster));
  const NodeId first = newest_leader(cluster);
  const Term term = cluster->node(first)->ballot.term;

  cluster.inject(Fault::crash, {first});
  cluster.run_for(500);
  EXPECT_NE(newest_leader(cluster), first);
  cluster.inject(Fault::restart, {first});
  EXPECT_EQ(cluster->node(first)->ballot.term, term);
  EXPECT_EQ(cluster->node(first)->ballot.vote, first);
  EXPECT_EQ(cluster.run_for(500), RunEnd::drained);
  EXPECT_TRUE(Election::settled(*cluster));
}

TEST(Election, ALeaderThatWasCutOffYieldsAfterTheHeal) {
  Scripted cluster(five_nodes(), 2);
  cluster.run_for(500);
  const NodeId first = newest_leader(cluster);
  cluster.inject(Fault::partition, {first});
  cluster.run_for(500);
  EXPECT_EQ(cluster->node(first)->role, Role::leader);
  EXPECT_FALSE(Election::settled(*cluster));

  cluster.inject(Fault::heal);
  EXPECT_EQ(cluster.run_for(500), RunEnd::drained);
  EXPECT_EQ(cluster->node(first)->role, Role::follower);
  EXPECT_TRUE(Election::settled(*cluster));
}

TEST(Election, ConvergesWhileMessagesAreBeingLost) {
  Scripted cluster(five_nodes(), 3);
  simcheck::Random random(3);
  while (!Election::settled(*cluster) && cluster.now().ticks < 5000) {
    for (const NodeId from : cluster->nodes()) {
      for (const NodeId to : cluster->nodes()) {
        if (from != to && random.below(8) == 0) cluster.inject(Fault::drop, {from, to});
      }
    }
    ASSERT_EQ(cluster.run_for(1), RunEnd::drained);
  }
  EXPECT_TRUE(Election::settled(*cluster));
  EXPECT_GT(cluster.count("drop"), 0U);
}

}  // namespace
}  // namespace election
