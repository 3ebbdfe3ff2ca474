#undef NDEBUG
#include <gmock/gmock.h>

#include <cassert>
#include <chrono>
#include <csignal>
#include <map>

#include <simcheck/properties/search/campaign/campaign.hpp>
#include <simcheck/properties/search/campaign/summary.hpp>
#include <simcheck/properties/search/process/crash.hpp>

namespace simcheck::detail::campaign {
namespace {

/// A model that does whatever a test has put here, once the keys 1, 2 and 3 are pressed in a row.
/// Workers inherit it.
std::function<void(Step&)> hazard;

struct Hazardous {
  void actions(Actions& enabled) const {
    for (int key = 1; key <= 4; ++key) enabled.add("press", key);
  }

  void apply(const Action& action, Step& step) {
    recent = ((recent * 10) + action[0].number()) % 1000;
    if (recent == 123) hazard(step);
  }

  [[nodiscard]] static std::uint64_t max_steps() { return 50; }

  int recent = 0;
};
SIMCHECK_MODEL(Hazardous, "hazardous");

CampaignReport campaign_with(std::function<void(Step&)> harm, const CampaignOptions& options = {}) {
  hazard = std::move(harm);
  return run_campaign("hazardous", options);
}

/// The only finding, which must have shrunk to the three keys.
model::Failure shrunk_failure(std::function<void(Step&)> harm,
                              const CampaignOptions& options = {}) {
  const CampaignReport report = campaign_with(std::move(harm), options);
  EXPECT_EQ(report.findings.size(), 1U) << describe(report);
  const verdict::Finding& finding = report.findings.at(0);
  EXPECT_EQ(finding.events(), 3U) << describe(report);
  EXPECT_TRUE(finding.minimal);
  return finding.failure();
}

// Volatile, so that no compiler sees what is coming.
int* volatile nowhere = nullptr;
volatile bool bottomless = true;

__attribute__((no_sanitize("address", "undefined"))) void write_nowhere(Step& /*step*/) {
  *nowhere = 1;
}

int recurse(int depth) {
  volatile int kept = depth;
  return bottomless ? recurse(depth + 1) + kept : 0;
}

TEST(Crashes, EachKindGivesAShrunkRecordAndASiteThatSurvivesARebuild) {
  EXPECT_EQ(shrunk_failure([](Step&) { std::abort(); }).site, "SIGABRT");
  EXPECT_EQ(shrunk_failure([](Step&) { assert(nowhere != nullptr); }).site,
            "assert(nowhere != nullptr)");
  EXPECT_EQ(shrunk_failure(write_nowhere).site, "SIGSEGV");
  EXPECT_EQ(shrunk_failure([](Step&) { recurse(0); }).site, "stack overflow");
  EXPECT_EQ(shrunk_failure([](Step&) { std::_Exit(7); }).site, "exit(7)");
  EXPECT_EQ(shrunk_failure([](Step&) { std::raise(SIGKILL); }).site, "SIGKILL");
  EXPECT_EQ(shrunk_failure([](Step&) { throw std::out_of_range("far"); }).site,
            "std::out_of_range");
}

TEST(Crashes, AnEndlessLoopIsAHang) {
  const auto spin = [](Step&) {
    while (bottomless) continue;
  };
  EXPECT_EQ(shrunk_failure(spin, {.jobs = 1, .hang_seconds = 1}).property, process::hang_property);
}

struct EndlessValidation : Hazardous {
  struct Plan {
    int size = 0;
    SIMCHECK_FIELDS(range(size, 1, 9))
  };
  explicit EndlessValidation(const Plan& /*plan*/) {}
  static std::string validate(const Plan& /*plan*/) {
    while (bottomless) continue;
    return {};
  }
};
SIMCHECK_MODEL(EndlessValidation, "endless-validation");

TEST(Crashes, AHangInMakingAPlanIsTimedOut) {
  EXPECT_THAT([] { run_campaign("endless-validation", {.jobs = 1, .hang_seconds = 0.3}); },
              testing::ThrowsMessage<std::runtime_error>(
                  testing::HasSubstr("a hang in generating or validating the plan of run 0")));
}

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
TEST(Crashes, SanitizerReportsAndLeaksAreFindings) {
  const auto use_after_free = [](Step&) {
    int* volatile freed = new int;
    delete freed;
    *freed = 1;
  };
  EXPECT_EQ(shrunk_failure(use_after_free).site, "heap-use-after-free");
  const auto leak = [](Step&) {
    // Several, since a pointer to the last may linger in a register or on the stack.
    for (int i = 0; i < 10; ++i) nowhere = new int;
    nowhere = nullptr;
  };
  EXPECT_EQ(shrunk_failure(leak, {.runs = 20}).property, process::leak_property);
}
#endif
#endif

TEST(Crashes, AFrequentOneDoesNotBuryARareOneElsewhere) {
  const auto harm = [](Step& step) {
    if (step.flip("rare", {1, 30})) write_nowhere(step);
    if (step.flip("frequent", {1, 2})) std::raise(SIGSEGV);
  };
  const CampaignReport report = campaign_with(harm, {.runs = 400, .keep_going = true});
  ASSERT_EQ(report.findings.size(), 2U) << describe(report);
  EXPECT_NE(report.findings[0].failure().address, report.findings[1].failure().address);
  EXPECT_EQ(report.runs, 400U);
}

#if defined(__x86_64__)
TEST(Crashes, ACallThroughANullPointerIsBlamedOnItsCaller) {
  static void (*volatile missing_hook)() = nullptr;
  const auto harm = [](Step& step) __attribute__((no_sanitize("undefined"))) {
    // The branches differ before and after the call, or a compiler would merge the two.
    if (step.flip("here")) {
      step.count("calls here");
      missing_hook();
      step.count("returned here");
    } else {
      step.log("calls there");
      missing_hook();
      step.log("returned there");
    }
  };
  const CampaignReport report = campaign_with(harm, {.runs = 100, .keep_going = true});
  ASSERT_EQ(report.findings.size(), 2U) << describe(report);
  for (const verdict::Finding& finding : report.findings)
    EXPECT_EQ(finding.failure().site, "SIGSEGV");
}
#endif

TEST(Nondeterminism, FailingOnlyTheFirstTimeIsReportedWithTheOriginalMessage) {
  const CampaignReport report = campaign_with([](Step& step) {
    static int calls = 0;
    step.always("flaky", ++calls > 1, "the first call");
  });
  EXPECT_EQ(report.verdict, verdict::Verdict::failed);
  EXPECT_TRUE(report.findings.at(0).nondeterministic);
  EXPECT_EQ(report.findings[0].failure().message, "the first call");
}

TEST(Nondeterminism, EachUsualCauseIsReportedWithTheFirstStepThatDiffers) {
  const auto static_counter = [](Step& step) {
    static int calls = 0;
    step.output("id", ++calls);
  };
  const auto real_clock = [](Step& step) {
    step.output("time", std::chrono::steady_clock::now().time_since_epoch().count());
  };
  const auto order_by_address = [](Step& step) {
    static std::vector<std::unique_ptr<int>> heap;  // So that no address comes twice.
    std::map<std::uint64_t, int> by_hashed_address;
    for (int i = 0; i < 16; ++i) {
      const int* const object = heap.emplace_back(std::make_unique<int>()).get();
      by_hashed_address[base::scramble(reinterpret_cast<std::uintptr_t>(object))] = i;
    }
    for (const auto& [address, i] : by_hashed_address) step.output("visit", i);
  };
  for (void (*cause)(Step&) : {+static_counter, +real_clock, +order_by_address}) {
    const model::Failure failure = shrunk_failure(cause);
    EXPECT_EQ(failure.property, model::replay_property);
    EXPECT_THAT(failure.message, testing::StartsWith("step 3 went differently"));
  }
}

TEST(Verdicts, WhatTheRunsCouldNotShowIsInconclusive) {
  const auto unreached = [](Step& step) { step.sometimes("never", false); };
  EXPECT_THAT(campaign_with(unreached).doubts, testing::ElementsAre("no run reached never"));
  EXPECT_EQ(campaign_with(unreached).verdict, verdict::Verdict::inconclusive);
  EXPECT_EQ(campaign_with(unreached, {.allow_unreached = true}).verdict, verdict::Verdict::passed);
  EXPECT_EQ(campaign_with([](Step& step) { step.give_up("hard"); }).verdict,
            verdict::Verdict::inconclusive);
  EXPECT_EQ(campaign_with([](Step& step) { step.eventually("goal", false); }).verdict,
            verdict::Verdict::inconclusive);

  const CampaignReport idle = campaign_with([](Step& step) { step.fault("flood", Ratio{0, 1}); });
  EXPECT_THAT(idle.warnings, testing::Contains("the fault flood never took effect"));
}

}  // namespace
}  // namespace simcheck::detail::campaign
