#pragma once

#include <gtest/gtest.h>

#include <cstdio>
#include <string_view>

#include <simcheck/properties/search/gtest/test_cases.hpp>
#include <simcheck/properties/search/gtest/trap.hpp>
#include <simcheck/properties/search/registry/registry.hpp>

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

inline void run_test_case(const TestCase& test, const char* file, int line) {
  const TestResult result = [&test] {
    const ExpectationTrap trap;  // Workers inherit it.
    return test.run();
  }();
  if (result.status == TestResult::Status::skipped) GTEST_SKIP() << result.text;
  if (result.status == TestResult::Status::passed) {
    std::fputs(result.text.c_str(), stdout);
  } else {
    ADD_FAILURE_AT(file, line) << result.text;
  }
}

inline Registration register_tests(Registration registration, std::string_view name,
                                   const char* corpus, const char* file, int line) {
  for (const TestCase& test : test_cases(registry::allow_expectations(name), corpus)) {
    FunctionTest::add(test.suite, test.name, file, line, [=] { run_test_case(test, file, line); });
  }
  return registration;
}

}  // namespace simcheck::detail::gtest
