#pragma once

#include <string>

#include <simcheck/core/kernel/run/trace_recorder.hpp>
#include <simcheck/tools/commands/report.hpp>

namespace simcheck::detail::commands {

/// One run, as `run`, `record`, `resume` and `replay` report it.
struct RunReport {
  std::string model;
  registry::RunSummary summary;
  model::Counts faults = {};
  double seconds = 0;
  std::string trace = {};
  std::vector<std::string> doubts = {};  // Why a run that did not fail has not passed either.
  std::vector<std::string> warnings = {};
  Json steps = {};  // The trace as JSON, or null.

  /// Takes all but the time from a run and its story. The story may have been left out of the run.
  static RunReport of(const run::Outcome& outcome, run::TraceRecorder& recorder,
                      const model::Tally& tally, const Output& output);

  [[nodiscard]] verdict::Verdict verdict() const;
  [[nodiscard]] Json json() const;
  [[nodiscard]] std::string text() const;
};

}  // namespace simcheck::detail::commands
