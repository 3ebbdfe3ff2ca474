#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/core/kernel/run/replay.hpp>
#include <simcheck/properties/search/campaign/config.hpp>
#include <simcheck/properties/search/learning/observations.hpp>
#include <simcheck/properties/search/process/worker_side.hpp>
#include <simcheck/shrink/shrink.hpp>

// The tasks that a campaign gives its workers. Each `perform` runs in the worker.
namespace simcheck::detail::campaign {

/// Looking for leaks is slow, so a search looks after each run only once it knows of one.
enum class LeakCheck : std::uint8_t { never, afterwards, each_run };

/// Runs `first`, `first + stride` and so on, until one fails in a way that has not been seen.
struct BatchRequest {
  struct Reply {
    Totals totals;
    std::optional<model::Failure> failure;  // Of the last run.
    std::optional<learning::Observations> observations = {};

    SIMCHECK_FIELDS(totals, failure, observations)
  };
  Reply perform(process::WorkerSide& worker) const;

  Config config;
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  std::uint64_t stride = 1;
  std::vector<model::Failure> seen;
  LeakCheck leaks = LeakCheck::never;
  learning::Router router = {};
  std::optional<std::vector<learning::CellRating>> ratings = {};  // Set if runs are to be observed.

  SIMCHECK_FIELDS(config, first, count, stride, seen, leaks, router, ratings)
};

/// One run of a campaign again, this time with a record.
struct RerunRequest {
  using Reply = run::Outcome;
  Reply perform(process::WorkerSide& worker) const;

  Config config;
  std::uint64_t run = 0;
  learning::Route route;
  bool leaks = false;

  SIMCHECK_FIELDS(config, run, route, leaks)
};

/// A replay with whichever checks the record's failure needs.
struct ReplayRequest {
  struct Reply {
    run::Outcome outcome;
    std::vector<std::string> doubts;  // Why a replay that did not fail has not passed either.

    SIMCHECK_FIELDS(outcome, doubts)
  };
  Reply perform(process::WorkerSide& worker) const;

  run::Record record;
  std::optional<std::uint64_t> max_steps = {};
  bool keep_passing_steps = false;
  bool journal = false;

  SIMCHECK_FIELDS(record, max_steps, keep_passing_steps, journal)
};

/// A brief search among runs that resemble a record. The reply is the first that fails, if any.
struct VaryRequest {
  using Reply = run::Outcome;
  Reply perform(process::WorkerSide& worker) const;

  run::Record record;

  SIMCHECK_FIELDS(record)
};

/// The whole of shrinking, which is much faster within one worker.
struct ShrinkRequest {
  using Reply = shrink::Shrunk;
  Reply perform(process::WorkerSide& worker) const;

  run::Record record;
  std::vector<std::string> settings;
  std::vector<model::Failure> known;
  double seconds = 0;

  SIMCHECK_FIELDS(record, settings, known, seconds)
};

/// A record's trace, as text.
struct TraceRequest {
  using Reply = std::string;
  Reply perform(process::WorkerSide& worker) const;

  run::Record record;
  bool with_states = false;
  bool without_last_step = false;

  SIMCHECK_FIELDS(record, with_states, without_last_step)
};

/// The trace of a record that never meets a goal; see liveness_trace.hpp.
struct LivenessRequest {
  using Reply = std::optional<std::string>;
  Reply perform(process::WorkerSide& worker) const;

  run::Record record;

  SIMCHECK_FIELDS(record)
};

/// The properties and faults that a few runs meet, and the record if there is one.
struct SurveyRequest {
  using Reply = model::Tally;
  Reply perform(process::WorkerSide& worker) const;

  Config config;
  std::optional<run::Record> record = {};

  SIMCHECK_FIELDS(config, record)
};

/// Most replays pass, and their steps would only be sent back to be thrown away.
run::Outcome without_passing_steps(run::Outcome outcome);

}  // namespace simcheck::detail::campaign
