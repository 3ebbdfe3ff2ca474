#include <gtest/gtest.h>

#include <simcheck/properties/fuzzing/fuzzer_log.hpp>
#include <simcheck/properties/fuzzing/minimise.hpp>

namespace simcheck::detail::fuzzing {
namespace {

TEST(MinimiseInput, LeavesOnlyWhatTheFailureNeeds) {
  const MinimisedInput result =
      minimise_input("one two\nthree [ four\nfive\nsix ]] seven", [](const std::string& text) {
        const bool fails = text.find("]]", text.find('[')) != std::string::npos;
        return fails ? Trial::fails_alike : Trial::differs;
      });
  EXPECT_EQ(result.bytes, "[]]");
  EXPECT_TRUE(result.minimal);
}

TEST(MinimiseInput, KeepsTheBestSoFarWhenTimeRunsOut) {
  bool accepted_one = false;
  const MinimisedInput result = minimise_input("a\nb\nc\nd\n", [&](const std::string& text) {
    if (accepted_one) return Trial::out_of_time;
    accepted_one = text.starts_with('a');
    return accepted_one ? Trial::fails_alike : Trial::differs;
  });
  EXPECT_EQ(result.bytes, "a\nb\n");
  EXPECT_FALSE(result.minimal);
}

TEST(FuzzerLog, NamesTheKindOfFailure) {
  const std::pair<const char*, const char*> summaries[] = {
      {"SUMMARY: libFuzzer: deadly signal\n", "deadly-signal"},
      {"SUMMARY: libFuzzer: out-of-memory (malloc(4294967296))\n", "out-of-memory"},
      {"SUMMARY: AddressSanitizer: heap-buffer-overflow (/x/f+0x1a)\n", "heap-buffer-overflow"},
      {"SUMMARY: AddressSanitizer: 8 byte(s) leaked in 1 allocation(s).\n", "leak"},
      {"SUMMARY: UndefinedBehaviorSanitizer: undefined-behavior a.cpp:3:9\n", "undefined-behavior"},
      {"Done 1000 runs in 2 second(s)\n", ""}};
  for (const auto& [log, kind] : summaries) EXPECT_EQ(failure_kind_in_log(log), kind);
}

TEST(FuzzerLog, TellsFailuresApartByPlaceAndNotByProcess) {
  const auto signature = [](const std::string& address, const std::string& offset) {
    return failure_signature("    #0 " + address + "  (/x/f+" + offset +
                                 ")\nSUMMARY: AddressSanitizer: SEGV (/x/f+" + offset + ")\n",
                             "f");
  };
  EXPECT_EQ(signature("0x5501a", "0x1a"), signature("0x7701a", "0x1a"));
  EXPECT_NE(signature("0x5501a", "0x1a"), signature("0x5501a", "0x2b"));
}

TEST(FuzzerLog, CountsRuns) {
  const std::string running = "INFO: Seed: 1\n#2\tINITED cov: 9\n#512\tpulse  cov: 11\n";
  EXPECT_EQ(runs_in_log(running), 512U);
  EXPECT_EQ(runs_in_log(running + "stat::number_of_executed_units: 700\n"), 700U);
}

}  // namespace
}  // namespace simcheck::detail::fuzzing
