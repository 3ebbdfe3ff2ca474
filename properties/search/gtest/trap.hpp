#pragma once

#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <functional>
#include <string>
#include <utility>

#include <simcheck/core/kernel/model/step.hpp>
#include <simcheck/properties/search/gtest/host.hpp>
#include <simcheck/properties/search/gtest/test_cases.hpp>

// GoogleTest before 1.12 has only the flags themselves.
#ifdef GTEST_FLAG_SET
#define SIMCHECK_DETAIL_GET_FLAG(name) GTEST_FLAG_GET(name)
#define SIMCHECK_DETAIL_SET_FLAG(name, value) GTEST_FLAG_SET(name, value)
#else
#define SIMCHECK_DETAIL_GET_FLAG(name) ::testing::GTEST_FLAG(name)
#define SIMCHECK_DETAIL_SET_FLAG(name, value) (::testing::GTEST_FLAG(name) = (value))
#endif

// This is a header alone, so that it is compiled against the user's own GoogleTest.
namespace simcheck::detail::gtest {

/// While it lives, a failed EXPECT or ASSERT fails the step in progress and prints nothing.
class ExpectationTrap final : public testing::ScopedFakeTestPartResultReporter {
 public:
  ExpectationTrap() : ScopedFakeTestPartResultReporter(INTERCEPT_ALL_THREADS, nullptr) {
    // The first two would turn a failed expectation into a crash or an exception. The other style
    // of death test starts the program again, which would never come to the same step.
    set_flags({.breaks = false, .throws = false, .death_test_style = "fast"});
  }
  ExpectationTrap(const ExpectationTrap&) = delete;
  ExpectationTrap& operator=(const ExpectationTrap&) = delete;
  ~ExpectationTrap() override { set_flags(users_flags_); }

  void ReportTestPartResult(const testing::TestPartResult& result) override {
    // Outside a step a search is throwing away a model in mid-run, whose mocks are rightly unmet.
    Step* const step = model::CurrentStep::active;
    if (step == nullptr) return;
    if (result.skipped()) {
      const std::string why = result.message();
      step->inconclusive(std::string(skip_reason) + (why.empty() ? "" : ": ") + why);
    }
    if (!result.failed()) return;
    const std::string path = result.file_name() != nullptr ? result.file_name() : "";
    const std::string line = std::to_string(result.line_number());
    // Lines move, so a record keeps the file alone.
    step->fail(model::Failure{std::string(model::expectation_property),
                              path + ':' + line + '\n' + result.message(),
                              path.substr(path.rfind('/') + 1), line});
  }

 private:
  struct Flags {
    bool breaks = SIMCHECK_DETAIL_GET_FLAG(break_on_failure);
    bool throws = SIMCHECK_DETAIL_GET_FLAG(throw_on_failure);
    std::string death_test_style = SIMCHECK_DETAIL_GET_FLAG(death_test_style);
  };

  static void set_flags(const Flags& flags) {
    SIMCHECK_DETAIL_SET_FLAG(break_on_failure, flags.breaks);
    SIMCHECK_DETAIL_SET_FLAG(throw_on_failure, flags.throws);
    SIMCHECK_DETAIL_SET_FLAG(death_test_style, flags.death_test_style);
  }

  Flags users_flags_;
};

/// A test whose body is any function.
class FunctionTest final : public testing::Test {
 public:
  static void add(const std::string& suite, const std::string& name, const char* file, int line,
                  const std::function<void()>& body) {
    testing::RegisterTest(suite.c_str(), name.c_str(), nullptr, nullptr, file, line,
                          [body]() -> testing::Test* { return new FunctionTest(body); });
  }

  void TestBody() override { body_(); }

 private:
  explicit FunctionTest(std::function<void()> body) : body_(std::move(body)) {}

  std::function<void()> body_;
};

/// GoogleTest runs this one test and prints nothing, whatever its variables say.
inline void run_as_test(const std::function<void()>& command) {
  ::unsetenv("GTEST_TOTAL_SHARDS");
  ::unsetenv("GTEST_SHARD_INDEX");
  SIMCHECK_DETAIL_SET_FLAG(output, "");
  testing::InitGoogleTest();
  SIMCHECK_DETAIL_SET_FLAG(filter, "simcheck.command");
  SIMCHECK_DETAIL_SET_FLAG(repeat, 1);
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  delete listeners.Release(listeners.default_result_printer());
  FunctionTest::add("simcheck", "command", __FILE__, __LINE__, [&command] {
    const ExpectationTrap trap;
    command();
  });
  [[maybe_unused]] const int failed = RUN_ALL_TESTS();
}

inline void trap_expectations() { static const ExpectationTrap trap; }

[[maybe_unused]] inline const bool hosts_commands = (host = {run_as_test, trap_expectations}, true);

}  // namespace simcheck::detail::gtest
