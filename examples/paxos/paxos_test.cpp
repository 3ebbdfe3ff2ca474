#include <gtest/gtest.h>

#include <simcheck/properties/explore/explore.hpp>
#include <simcheck/properties/search/plans.hpp>

namespace simcheck::detail {
namespace {

explore::ExploreReport explore_paxos(const std::vector<std::string>& settings, const char* bug = "",
                                     const explore::ExploreOptions& options = {}) {
  const search::Model& model = search::model_named("paxos");
  return explore::explore(model, {model.name, bug, search::Plans(model, settings).standard()},
                          options);
}

TEST(Paxos, IsSafeUnderACrashAndALoss) {
  const std::vector<std::string> small = {"nodes=2", "faults.drops=1"};
  const explore::ExploreReport plain = explore_paxos(small);
  EXPECT_EQ(plain.verdict, search::Verdict::passed);
  EXPECT_GT(plain.evidence.faults.at("crash"), 0U);
  EXPECT_GT(plain.evidence.faults.at("drop"), 0U);
  EXPECT_EQ(explore_paxos(small, "", {.exact = true}).states, plain.states);

  // Swapping two acceptors can at best halve the states.
  const explore::ExploreReport symmetric = explore_paxos(small, "", {.symmetry = true});
  EXPECT_EQ(symmetric.verdict, search::Verdict::passed);
  EXPECT_LT(symmetric.states, plain.states);
  EXPECT_GE(symmetric.states * 2, plain.states);
}

TEST(Paxos, EachPlantedBugBreaksAgreement) {
  for (const char* bug :
       {"ignores-accepted", "breaks-promise", "forgets-promise", "stale-promise"}) {
    SCOPED_TRACE(bug);
    const explore::ExploreReport report = explore_paxos({"nodes=1", "attempts=2"}, bug);
    EXPECT_EQ(report.finding.value().failure().property, "agreement");
    EXPECT_FALSE(report.finding->nondeterministic);
  }
  EXPECT_EQ(explore_paxos({"nodes=1", "attempts=2"}).verdict, search::Verdict::passed);
}

}  // namespace
}  // namespace simcheck::detail
