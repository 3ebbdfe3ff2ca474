#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <simcheck/core/kernel/run/run.hpp>

// Whole runs: from a record, from a seed, or calm throughout.
namespace simcheck::detail::run {

struct Outcome {
  Record record;  // What really happened, up to the failing step if there was one.
  std::uint64_t events = 0;
  bool ended = false;                // By itself, and not at a limit or a failure on the way.
  std::vector<std::size_t> skipped;  // Indices of the record's steps that were not enabled.
  bool exact = false;                // Every step was taken, and gave the record's digest.
  bool rejected = false;             // An assumption, a filter or `inconclusive` ended it.

  SIMCHECK_FIELDS(record, events, ended, skipped, exact, rejected)
};

/// Tolerant replay, then the calm tail. The record's plan must be valid.
Outcome replay(const model::ModelType& type, const Record& record, RunOptions options = {});

Outcome run_at_random(const model::ModelType& type, const Setup& setup, Scheduler& scheduler,
                      RunOptions options = {});

Outcome run_calmly(const model::ModelType& type, const Setup& setup, RunOptions options = {});

/// Takes calm steps until the run ends, fails or is cut off.
void follow_calm_tail(Run& run);

/// Destroys the run's model, and takes its record.
Outcome outcome_of(Run& run);

}  // namespace simcheck::detail::run
