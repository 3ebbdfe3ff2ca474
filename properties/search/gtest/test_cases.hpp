#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace simcheck::detail::registry {
struct Model;
}

// A model as the tests of a GoogleTest program.
//
// `test_cases` makes one `TestCase` for each of the model's records and one for its search. They
// use no GoogleTest type, so they can be compiled into simcheck's library. gtest.hpp and trap.hpp
// must be compiled against the user's own GoogleTest: they register each case as a test, and
// while one runs they turn a failed `EXPECT_*` into a failure of the step in progress. The cases
// take their options from the program's flags and variables (test_options.hpp).
namespace simcheck::detail::gtest {

/// How the reason starts that a step gives to `Check::inconclusive` when it skips the test.
inline constexpr std::string_view skip_reason = "a step called GTEST_SKIP";

struct TestResult {
  enum class Status : std::uint8_t { passed, failed, skipped };

  Status status = Status::failed;  // An inconclusive search has failed.
  std::string text;
};

struct TestCase {
  std::string suite;
  std::string name;
  std::function<TestResult()> run;
};

/// One for each of the model's records, then `search`.
std::vector<TestCase> test_cases(const registry::Model& model, const std::string& default_corpus);

}  // namespace simcheck::detail::gtest
