#pragma once

#include <vector>

#include <simcheck/core/kernel/run/replay.hpp>
#include <simcheck/shrink/shrink.hpp>

// Runs that start from a record, in this process.
namespace simcheck::detail::campaign {

/// Replays a record with the checks that could show its failure again.
run::Outcome replay_for_failure(const model::ModelType& type, const run::Record& record,
                                run::RunOptions options = {});

/// A runner for the shrinker. It hands `runner` only candidates with valid and complete plans, and
/// refuses those that meet a known failure, so that a new failure cannot shrink into an old one.
shrink::Runner candidate_runner(const model::ModelType& type, std::vector<model::Failure> known,
                                shrink::Runner runner);

/// Looks for a failure among runs that follow a record loosely. Returns the last that it tried.
run::Outcome search_around(const model::ModelType& type, const run::Record& record,
                           const run::RunOptions& options);

}  // namespace simcheck::detail::campaign
