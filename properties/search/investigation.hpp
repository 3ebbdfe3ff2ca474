#pragma once

#include <functional>
#include <string>
#include <vector>

#include <simcheck/properties/search/finding.hpp>
#include <simcheck/properties/search/sandbox.hpp>

namespace simcheck::detail::search {

struct InvestigationOptions {
  std::vector<std::string> settings = {};  // Fields of the plan that stay as they are.
  bool shrink = true;
  double shrink_seconds = 120;
  std::function<void(const std::string&)> progress = {};
};

struct Investigation {
  Finding finding;
  std::vector<run::Record> others;  // Different failures that shrinking met.
};

/// Confirms a failure in a fresh worker, shrinks it and traces the result. If it does not repeat,
/// the finding is the record as it came, marked nondeterministic.
Investigation investigate(Sandbox& sandbox, run::Record failing,
                          const InvestigationOptions& options);

}  // namespace simcheck::detail::search
