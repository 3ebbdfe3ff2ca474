#include <gtest/gtest.h>

#include <simcheck/properties/explore/explore.hpp>
#include <simcheck/properties/search/registry/plans.hpp>

namespace simcheck::detail {
namespace {

explore::ExploreReport explore_two_phase(const std::vector<std::string>& settings,
                                         const char* bug = "",
                                         const explore::ExploreOptions& options = {}) {
  const registry::Model& model = registry::model_named("two-phase");
  return explore::explore(model, {model.name, bug, registry::Plans(model, settings).standard()},
                          options);
}

TEST(TwoPhase, HasTheStatesOfTheSpecification) {
  std::uint64_t six = 1;
  for (int managers = 1; managers <= 6; ++managers) {
    six *= 6;
    const explore::ExploreReport report = explore_two_phase({fmt::format("managers={}", managers)});
    EXPECT_EQ(report.verdict, verdict::Verdict::passed);
    EXPECT_EQ(report.states, six + (1U << (2 * managers)) + (1U << managers));
    EXPECT_TRUE(report.never_enabled.empty());
  }
  // SPIN counts 1,146, since it counts the start as one.
  EXPECT_EQ(explore_two_phase({"managers=3"}).transitions, 1145U);
}

TEST(TwoPhase, SymmetryLeavesOneStateForEachMultisetOfManagers) {
  // Each of 10 managers is in one of 6, 4 or 2 conditions.
  EXPECT_EQ(explore_two_phase({"managers=10"}, "", {.symmetry = true}).states, 3003U + 286 + 11);
}

TEST(TwoPhase, EveryManagerSettlesOnEveryFairPath) {
  EXPECT_EQ(explore_two_phase({"liveness=true"}).verdict, verdict::Verdict::passed);
  const explore::ExploreReport silent = explore_two_phase({"liveness=true"}, "silent-abort");
  EXPECT_EQ(silent.finding.value().failure().property, "all-settle");
}

TEST(TwoPhase, EachPlantedBugHasItsShortestFailure) {
  // The steps to a commit, one to hear of it, and those of an abort.
  const std::map<std::string, std::size_t> lengths = {
      {"early-commit", 3 + 1 + 1}, {"prepared-abort", 7 + 1 + 1}, {"late-abort", 7 + 1 + 2}};
  for (const auto& [bug, length] : lengths) {
    SCOPED_TRACE(bug);
    EXPECT_EQ(explore_two_phase({}, bug.c_str()).finding.value().events(), length);
    EXPECT_EQ(explore_two_phase({}, bug.c_str(), {.symmetry = true}).finding.value().events(),
              length);
    EXPECT_EQ(explore_two_phase({}, bug.c_str(), {.partial_order = true}).verdict,
              verdict::Verdict::failed);
  }
}

}  // namespace
}  // namespace simcheck::detail
