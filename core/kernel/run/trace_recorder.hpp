#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <simcheck/core/kernel/run/replay.hpp>

// A run as people see it: its steps, what each did, and what each changed.
namespace simcheck::detail::run {

struct StepTrace {
  std::vector<model::TraceEvent> events;
  std::vector<text::Change> changes;  // Only if states were asked for.
};

/// Gathers a run's trace. Pass `options()` to the run, and read the traces afterwards.
class TraceRecorder final : public Watcher {
 public:
  explicit TraceRecorder(bool with_states = false) : with_states_(with_states) {}

  [[nodiscard]] RunOptions options();

  /// Asks the model to tell the inside of its steps too.
  void unfold() { trace_.unfold(); }

  /// The start, then one for each step. The last includes what the end of the run added.
  const std::vector<StepTrace>& step_traces();

  [[nodiscard]] const Value& first_state() const { return first_state_; }
  [[nodiscard]] const Value& last_state() const { return last_state_; }
  [[nodiscard]] const model::Tally& tally() const { return tally_; }

  void after_step(Run& run) override;

 private:
  bool with_states_;
  Trace trace_;
  model::Tally tally_;
  std::vector<StepTrace> step_traces_;
  Value first_state_;
  Value last_state_;
};

/// A row of steps, by their numbers, that a trace shows as one line.
struct Fold {
  std::size_t first = 0;
  std::size_t last = 0;
  std::string text;
};

/// Numbered steps, each with its events and changes beneath. `step_traces` may be short or empty.
/// The folds must be in order, and must not overlap.
std::string trace_text(const Record& record, const std::vector<StepTrace>& step_traces,
                       const std::vector<Fold>& folds = {});

}  // namespace simcheck::detail::run
