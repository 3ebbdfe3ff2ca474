#pragma once

#include <functional>
#include <string>
#include <vector>

#include <simcheck/properties/search/registry/registry.hpp>

// A model as the tests of a unit-test framework, of which nothing here knows.
namespace simcheck::detail::gtest {

struct TestResult {
  bool passed = false;  // An inconclusive search has not.
  std::string text;
};

struct TestCase {
  std::string suite;
  std::string name;
  std::function<TestResult()> run;
};

/// One for each of the model's records, then `search`. An option such as the seed comes from the
/// flag `--simcheck_seed=N`, or else from the variable SIMCHECK_SEED.
std::vector<TestCase> test_cases(const registry::Model& model, const std::string& default_corpus);

}  // namespace simcheck::detail::gtest
