#pragma once

#include <functional>
#include <string>

#include <simcheck/core/systems/threads/options.hpp>
#include <simcheck/properties/search/gtest/test_cases.hpp>

// The body of an existing unit test as a model, for a framework of which nothing here knows.
namespace simcheck::detail::threads {

/// What a test allocates between these two calls, as its fixture does, is put back after each run.
void begin_unit_test();
void end_unit_test();

/// Replays the records of the model `name`, and then searches it. The callers' local variables are
/// put back after each run, so the body may capture them. `filter` selects the test on a command
/// line.
gtest::TestResult check_test_body(const std::string& name, const std::string& filter,
                                  const std::string& corpus, const std::function<void()>& body,
                                  const ThreadOptions& options);

}  // namespace simcheck::detail::threads
