#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>

#include <simcheck/core/kernel/base/harness_scope.hpp>
#include <simcheck/properties/search/gtest/gtest.hpp>
#include <simcheck/properties/threads/test_body.hpp>

// This is a header alone, so that it is compiled against the user's own GoogleTest.
namespace simcheck {
namespace detail::threads {

class FixtureWatcher final : public testing::EmptyTestEventListener {
 public:
  void OnTestStart(const testing::TestInfo& test) override {
    // simcheck's own tests, of a model or for a command, do all their work in the harness.
    if (std::string_view(test.test_suite_name()) == "simcheck") return;
    const std::string_view name = test.name();
    if (name != "search" && !name.starts_with("record_")) begin_unit_test();
  }
  void OnTestEnd(const testing::TestInfo& /*test*/) override { end_unit_test(); }
};

#ifdef SIMCHECK_USE_THREADS
inline const bool fixtures_are_watched = [] {
  testing::UnitTest::GetInstance()->listeners().Append(new FixtureWatcher);
  return true;
}();
#endif

}  // namespace detail::threads

/// Searches the interleavings of the body of the GoogleTest test that calls it, and fails that test
/// with a shrunk trace. The model is named after the test, so a test may call this only once.
template <class Body>
void check_threads(const Body& body, const ThreadOptions& options = {},
                   std::source_location place = std::source_location::current()) {
#ifndef SIMCHECK_USE_THREADS
  static_assert(sizeof(Body) == 0,
                "simcheck: check_threads needs simcheck_use_threads(TARGET) in the CMakeLists.txt "
                "of this file's target");
#endif
  const std::function<void()> function = std::cref(body);
  const detail::base::HarnessScope scope;
  const testing::TestInfo* const test = testing::UnitTest::GetInstance()->current_test_info();
  if (test == nullptr) throw std::logic_error("simcheck: check_threads was called outside a test");
  const std::string filter = std::string(test->test_suite_name()) + '.' + test->name();
  std::string name = filter;
  for (char& letter : name) letter = letter == '.' || letter == '/' ? '-' : letter;
  const auto search = [&] {
    return detail::threads::check_test_body(name, filter, SIMCHECK_DEFAULT_CORPUS, function,
                                            options);
  };
  detail::gtest::run_test_case({.suite = {}, .name = name, .run = search}, place.file_name(),
                               static_cast<int>(place.line()));
}

}  // namespace simcheck
