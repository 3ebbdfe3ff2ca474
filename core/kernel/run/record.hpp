#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/core/kernel/model/action.hpp>
#include <simcheck/core/kernel/model/choice_source.hpp>
#include <simcheck/core/kernel/model/failure.hpp>
#include <simcheck/core/kernel/run/digest.hpp>
#include <simcheck/core/kernel/text/value.hpp>

// The three things that are stored: set-ups, records and snapshots. Files hold them as core/codec
// says; the field lists here carry them between processes.
namespace simcheck::detail::run {

struct PlanOrigin {
  std::uint64_t seed = 0;
  int size = 0;

  SIMCHECK_FIELDS(seed, size)
};

/// What a plan file holds: all that is needed to build a model.
struct Setup {
  std::string model;
  std::string bug;  // Empty for none.
  Value plan = Value::object();

  /// The version of the rules that simulated devices follow, which is that of the file that this
  /// was read from. If there is none, they follow the latest.
  std::optional<unsigned> rules = {};

  /// What the plan was generated from, if it was. Not stored.
  std::optional<PlanOrigin> origin = {};

  SIMCHECK_FIELDS(model, bug, plan, bookkeeping(rules), bookkeeping(origin))
};

using model::Choice;

struct RecordedStep {
  Action action;  // Only its verb and arguments are stored.
  std::optional<Ticks> time;
  std::vector<Choice> choices;  // The unusual answers, and every draw.

  // Which of several like actions it was. Steps have ids so that a cause survives deletions.
  std::uint32_t id = 0;                // From 1; 0 if nothing refers to it.
  std::optional<std::uint32_t> cause;  // The id of the step that enabled it; 0 is the start.
  std::uint32_t rank = 0;              // From 1, the oldest; 0 if there were no like actions.

  // Known from running, not stored.
  bool preempts = false;
  std::vector<Choice> asked = {};  // Every answer in order, the usual ones too.

  SIMCHECK_FIELDS(action, time, choices, id, cause, rank, preempts, asked)
};

struct Record {
  Setup setup;
  std::optional<std::string> known;  // Why this failure is expected.
  std::vector<RecordedStep> steps;
  std::optional<std::size_t> loop;  // The index of the step at which a liveness cycle starts.
  std::optional<model::Failure> failure;
  std::optional<std::uint64_t> digest;

  /// The choices of the model's start, as a step with no action. Without it they are the calm ones.
  std::optional<RecordedStep> start = {};

  SIMCHECK_FIELDS(setup, known, steps, loop, failure, digest, start)
};

struct Snapshot {
  Setup setup;

  // A model that saves its state has these...
  Value state;
  std::uint64_t events = 0;
  Chains chains;
  base::WordMap<bool> goals;

  // ...and any other has these.
  std::vector<RecordedStep> steps;
  std::optional<RecordedStep> start = {};
};

}  // namespace simcheck::detail::run
