#include <gtest/gtest.h>

#include <simcheck/properties/search/campaign/campaign.hpp>

namespace lease {
namespace {

using simcheck::detail::campaign::run_campaign;

/// The property that fails, if any does.
std::string failure_of(const std::string& bug, std::vector<std::string> settings,
                       std::uint64_t runs) {
  const auto report = run_campaign("lease", {.bug = bug,
                                             .settings = std::move(settings),
                                             .seed = 1,
                                             .runs = runs,
                                             .jobs = 1,
                                             .shrink = false});
  return report.findings.empty() ? "" : report.findings[0].failure().property;
}

TEST(Lease, IsSafeWithinItsEnvelope) {
  const auto report = run_campaign("lease", {.seed = 1, .runs = 500, .jobs = 1});
  EXPECT_EQ(report.verdict, simcheck::detail::verdict::Verdict::passed);
}

TEST(Lease, IsNotSafeOutsideIt) {
  for (const char* wider : {"timing=asynchronous", "network.max_latency=200", "limits.drift=70"}) {
    EXPECT_EQ(failure_of("", {wider, "settle=0"}, 20'000), "mutual-exclusion") << wider;
  }
}

TEST(Lease, EachPlantedBugNeedsItsOwnKindOfFault) {
  for (const auto& [bug, fault] : {std::pair{"checks-early", "pauses"},
                                   {"counts-from-grant", "pauses"},
                                   {"ignores-drift", "drifts"},
                                   {"forgets-lease", "crashes"}}) {
    SCOPED_TRACE(bug);
    EXPECT_EQ(failure_of(bug, {}, 20'000), "mutual-exclusion");
    EXPECT_EQ(failure_of(bug, {std::string("faults.") + fault + "=0"}, 500), "");
  }
}

}  // namespace
}  // namespace lease
