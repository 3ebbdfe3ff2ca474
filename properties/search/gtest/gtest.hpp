#pragma once

#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include <cstdio>
#include <optional>
#include <string>

#include <simcheck/properties/search/gtest/test_cases.hpp>

#ifndef SIMCHECK_DEFAULT_CORPUS
#define SIMCHECK_DEFAULT_CORPUS "corpus"
#endif

/// SIMCHECK_MODEL, with its options, and GoogleTest tests too: NAME.search, and one for each
/// record.
#define SIMCHECK_TEST(Type, name)                                                                  \
  [[maybe_unused]] static const ::simcheck::Registration SIMCHECK_DETAIL_UNIQUE(simcheck_test_) =  \
      ::simcheck::detail::gtest::register_tests(                                                   \
          ::simcheck::detail::registry::register_model<Type>(name), name, SIMCHECK_DEFAULT_CORPUS, \
          __FILE__, __LINE__)

// This is a header alone, so that it is compiled against the user's own GoogleTest.
namespace simcheck::detail::gtest {

/// While it lives, a failed EXPECT or ASSERT fails the step in progress and prints nothing.
class ExpectationTrap final : public testing::ScopedFakeTestPartResultReporter {
 public:
  ExpectationTrap() : ScopedFakeTestPartResultReporter(INTERCEPT_ALL_THREADS, nullptr) {}

  void ReportTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    const std::string path = result.file_name() != nullptr ? result.file_name() : "";
    const std::string line = std::to_string(result.line_number());
    const std::string message = path + ':' + line + '\n' + result.message();
    if (model::CurrentStep::active == nullptr) {
      // As in a model's destructor. There is no step to fail, but a crash is a finding too.
      std::fprintf(stderr, "%s\n", message.c_str());
      std::abort();
    }
    // Lines move, so a record keeps the file alone.
    model::CurrentStep::active->fail(model::Failure{
        std::string(model::expectation_property), message, path.substr(path.rfind('/') + 1), line});
  }
};

/// Keeps a trap set for simcheck's commands, until GoogleTest starts to run ordinary tests.
class TrapForCommands final : public testing::EmptyTestEventListener {
 public:
  TrapForCommands() { trap().emplace(); }

  void OnTestProgramStart(const testing::UnitTest& /*tests*/) override { trap().reset(); }

 private:
  /// Not a member, since GoogleTest destroys its listeners when a trap could no longer be removed.
  static std::optional<ExpectationTrap>& trap() {
    static std::optional<ExpectationTrap> trap;
    return trap;
  }
};

class ModelTest final : public testing::Test {
 public:
  ModelTest(TestCase test, const char* file, int line)
      : test_(std::move(test)), file_(file), line_(line) {}

  void TestBody() override {
    const TestResult result = [this] {
      const ExpectationTrap trap;  // Workers inherit it.
      return test_.run();
    }();
    if (result.passed) {
      std::fputs(result.text.c_str(), stdout);
    } else {
      ADD_FAILURE_AT(file_, line_) << result.text;
    }
  }

 private:
  TestCase test_;
  const char* file_;
  int line_;
};

inline Registration register_tests(Registration registration, std::string_view name,
                                   const char* corpus, const char* file, int line) {
  static bool first = true;
  if (std::exchange(first, false)) {
    testing::UnitTest::GetInstance()->listeners().Append(new TrapForCommands);
  }
  for (const TestCase& test : test_cases(registry::model_named(name), corpus)) {
    testing::RegisterTest(test.suite.c_str(), test.name.c_str(), nullptr, nullptr, file, line,
                          [=]() -> testing::Test* { return new ModelTest(test, file, line); });
  }
  return registration;
}

}  // namespace simcheck::detail::gtest
