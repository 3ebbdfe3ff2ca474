#pragma once

#include <functional>
#include <string>
#include <vector>

#include <simcheck/properties/search/campaign/sandbox.hpp>
#include <simcheck/properties/search/verdict/finding.hpp>

namespace simcheck::detail::campaign {

struct InvestigationOptions {
  std::vector<std::string> settings = {};  // Fields of the plan that stay as they are.
  bool shrink = true;
  double shrink_seconds = 120;
  std::function<void(const std::string&)> progress = {};
  std::vector<model::Failure> known = {};  // Shrinking must not end at one of these.
};

struct Investigation {
  verdict::Finding finding;
  std::vector<run::Record> others;  // Different failures that shrinking met.
};

/// Gives a finding the trace of its record.
void explain(Sandbox& sandbox, verdict::Finding& finding);

/// Confirms a failure in a fresh worker, shrinks it, confirms the result in a new process of the
/// program, and traces it. If it does not repeat, the finding is the record as it came, marked
/// nondeterministic.
Investigation investigate(Sandbox& sandbox, run::Record failing,
                          const InvestigationOptions& options);

}  // namespace simcheck::detail::campaign
