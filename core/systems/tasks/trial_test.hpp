#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include <simcheck/core/kernel/model/typed_instance.hpp>
#include <simcheck/core/kernel/run/trace_recorder.hpp>
#include <simcheck/core/systems/tasks/task_model.hpp>

// For tests alone: runs one coroutine as a program's `main`.
namespace simcheck::detail::tasks::trials {

using Main = std::function<Task<>()>;

struct Trial {
  Main main;
  Timing timing = Timing::bounded;
  std::uint64_t max_steps = 1000;
};

struct TrialProgram {
  static inline Trial trial;

  static Task<> main() { return trial.main(); }
  static Timing timing() { return trial.timing; }
  static std::uint64_t max_steps() { return trial.max_steps; }
};

/// Valid until the next call.
inline const model::ModelType& model_of(Trial trial) {
  TrialProgram::trial = std::move(trial);
  return model::model_type<Tasks<TrialProgram>>();
}

/// "PROPERTY: MESSAGE" of a calm run, or nothing if it passes.
inline std::string verdict_of(Trial trial) {
  const run::Outcome outcome =
      run::run_calmly(model_of(std::move(trial)), {}, {.recording = false});
  const std::optional<model::Failure>& failure = outcome.record.failure;
  if (failure) return failure->property + ": " + failure->message;
  return outcome.ended ? "" : "cut off";
}

inline std::string verdict_of(Task<> (*main)()) { return verdict_of(Trial{main}); }

}  // namespace simcheck::detail::tasks::trials
