#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/core/kernel/fields/value.hpp>
#include <simcheck/core/kernel/model/action.hpp>
#include <simcheck/core/kernel/model/failure.hpp>
#include <simcheck/core/kernel/run/digest.hpp>

// The three things that are stored: set-ups, records and snapshots. Files hold them as core/codec
// says; the field lists here carry them between processes.
namespace simcheck::detail::run {

/// What a plan file holds: all that is needed to build a model.
struct Setup {
  std::string model;
  std::string bug;  // Empty for none.
  Value plan = Value::object();

  SIMCHECK_FIELDS(model, bug, plan)
};

/// An unusual answer that chance gave within a step.
struct Choice {
  Word label;
  std::uint32_t occurrence = 0;
  std::int64_t value = 0;
  bool fault = false;  // Known from running, not stored.

  SIMCHECK_FIELDS(label, occurrence, value, fault)
};

struct RecordedStep {
  Action action;  // Only its verb and arguments are stored.
  std::optional<Ticks> time;
  std::vector<Choice> choices;

  // Which of several like actions it was. Steps have ids so that a cause survives deletions.
  std::uint32_t id = 0;                // From 1; 0 if nothing refers to it.
  std::optional<std::uint32_t> cause;  // The id of the step that enabled it; 0 is the start.
  std::uint32_t rank = 0;              // From 1, the oldest; 0 if there were no like actions.

  bool preempts = false;  // Known from running, not stored.

  SIMCHECK_FIELDS(action, time, choices, id, cause, rank, preempts)
};

struct Record {
  Setup setup;
  std::optional<std::string> known;  // Why this failure is expected.
  std::vector<RecordedStep> steps;
  std::optional<std::size_t> loop;  // The index of the step at which a liveness cycle starts.
  std::optional<model::Failure> failure;
  std::optional<std::uint64_t> digest;

  SIMCHECK_FIELDS(setup, known, steps, loop, failure, digest)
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
};

}  // namespace simcheck::detail::run
