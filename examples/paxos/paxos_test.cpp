#include <gtest/gtest.h>

#include <simcheck/properties/explore/explore.hpp>
#include <simcheck/properties/search/registry/plans.hpp>

namespace simcheck::detail {
namespace {

explore::ExploreReport explore_paxos(const std::vector<std::string>& settings, const char* bug = "",
                                     const explore::ExploreOptions& options = {}) {
  const registry::Model& model = registry::model_named("paxos");
  return explore::explore(model, {model.name, bug, registry::Plans(model, settings).standard()},
                          options);
}

TEST(Paxos, IsSafeUnderACrashAndALoss) {
  const std::vector<std::string> small = {"nodes=2", "faults.drops=1"};
  const explore::ExploreReport plain = explore_paxos(small);
  EXPECT_EQ(plain.verdict, verdict::Verdict::passed);
  EXPECT_GT(plain.faults.at("crash"), 0U);
  EXPECT_GT(plain.faults.at("drop"), 0U);
  EXPECT_EQ(explore_paxos(small, "", {.exact = true}).states, plain.states);

  // Interned parts change no count, and the reduction no verdict.
  const explore::ExploreReport whole = explore_paxos(small, "", {.whole_states = true});
  EXPECT_TRUE(plain.interned);
  EXPECT_EQ(plain.states, whole.states);
  EXPECT_EQ(plain.transitions, whole.transitions);
  const explore::ExploreReport reduced = explore_paxos(small, "", {.partial_order = true});
  EXPECT_EQ(reduced.verdict, plain.verdict);
  EXPECT_LT(reduced.states * 2, plain.states);

  // Swapping two acceptors can at best halve the states.
  const explore::ExploreReport symmetric = explore_paxos(small, "", {.symmetry = true});
  EXPECT_EQ(symmetric.verdict, verdict::Verdict::passed);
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
  EXPECT_EQ(explore_paxos({"nodes=1", "attempts=2"}).verdict, verdict::Verdict::passed);
}

}  // namespace
}  // namespace simcheck::detail
