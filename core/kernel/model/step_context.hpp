#pragma once

#include <cstdint>
#include <vector>

#include <simcheck/core/kernel/model/check.hpp>
#include <simcheck/core/kernel/model/heartbeat.hpp>
#include <simcheck/core/kernel/model/scheduler.hpp>
#include <simcheck/core/kernel/model/trace.hpp>

// The harness's side of a Step. Whoever drives a model puts a StepEnvironment behind it, and reads
// a StepResult and the Judgement afterwards.
namespace simcheck::detail::model {

/// The version of the rules by which simulated devices behave. Version 1 files keep version 1,
/// whose disk was kinder than it said.
inline constexpr unsigned latest_rules = 2;

struct Access {
  std::uint64_t object = 0;
  bool writes = false;
};

/// Tells the model's own time.
class ModelClock {
 public:
  [[nodiscard]] virtual Ticks now() const = 0;

 protected:
  ~ModelClock() = default;
};

/// What stands behind a step. Whatever is null is not wanted.
struct StepEnvironment {
  ChoiceSource* choices = nullptr;
  Scheduler* scheduler =
      nullptr;  // If set, it answers in place of `choices`, with no virtual call.
  const ModelClock* clock = nullptr;
  Trace* trace = nullptr;
  std::vector<Access>* accesses = nullptr;
  Heartbeat* heartbeat = nullptr;
  bool digesting = false;  // Outputs are hashed.
  unsigned rules = latest_rules;
};

/// What the model told of a step, besides its properties.
struct StepResult {
  std::uint64_t outputs = 0;  // Their hash.
  bool preempted = false;

  // These stay set through later steps, until the driver clears them.
  bool read_clock = false;
  bool read_rules = false;
};

struct StepContext : Judgement {
  explicit StepContext(Tally& counts, StepEnvironment behind = {})
      : Judgement(counts), environment(behind) {}

  void begin_step(std::uint32_t step_number) {
    number = step_number;
    starting = false;
    result.outputs = 0;
    result.preempted = false;
  }

  StepEnvironment environment;
  StepResult result;
  std::uint32_t number = 0;  // Of the step in progress; 0 is the start.
};

/// Is thrown through the model to end a run whose inputs are of no interest. It is no
/// std::exception, so that the code under test is unlikely to catch it.
struct Rejected {
  Word by;  // The assumption or filter, with its place in the source.
};

}  // namespace simcheck::detail::model
