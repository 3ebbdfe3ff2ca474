#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <simcheck/core/kernel/model/failure.hpp>
#include <simcheck/core/kernel/model/tally.hpp>
#include <simcheck/core/kernel/run/replay.hpp>
#include <simcheck/properties/schedulers/schedulers.hpp>

namespace simcheck::detail::campaign {

using schedulers::Strategy;

/// What all the runs of a campaign have in common.
struct Config {
  std::string model;
  std::string bug = {};
  std::vector<std::string> settings = {};
  std::uint64_t seed = 0;
  Strategy strategy = Strategy::mixed;
  bool thorough = false;
  std::vector<model::Failure> known = {};  // Runs that fail so are counted, and not reported.

  SIMCHECK_FIELDS(model, bug, settings, seed, strategy, thorough, known)
};

/// What some runs add up to.
struct Totals {
  std::uint64_t runs = 0;
  std::uint64_t events = 0;

  // Each of these counts some of the runs.
  std::uint64_t audited_runs = 0;    // They had round-trip and replay checks at every event.
  std::uint64_t cut_off_runs = 0;    // They reached the model's `max_steps`.
  std::uint64_t known_runs = 0;      // They ended at a known failure.
  std::uint64_t late_runs = 0;       // They passed only after events that were left pending.
  std::uint64_t planless_runs = 0;   // No valid plan was found for them, so they did nothing.
  std::uint64_t continued_runs = 0;  // They began as an earlier run did.
  std::uint64_t stopped_runs = 0;    // The search stopped them early, once it had seen enough.

  std::string plan_problem;   // Why the first planless run was so.
  bool real_threads = false;  // A thread ran that no scheduler of ours controls.
  model::Tally tally;

  /// Each of these counts one more run.
  void count(const run::Outcome& outcome, bool stopped_early = false);
  void count_planless(const char* problem);

  void add(const Totals& more);

  /// Throws UsageError if at least that many runs have been made, and none had a valid plan. By
  /// default that is 8,000 generated plans in all.
  void require_plans(std::uint64_t least_runs = 8) const;

  SIMCHECK_FIELDS(runs, events, audited_runs, cut_off_runs, known_runs, late_runs, planless_runs,
                  continued_runs, stopped_runs, plan_problem, real_threads, tally)
};

}  // namespace simcheck::detail::campaign
