#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <simcheck/properties/explore/problem.hpp>

namespace simcheck::detail::explore::stateful {

/// A model of its own with a stepper over it, and a Step with which to try that stepper's actions.
class ModelCopy {
 public:
  /// Starts the model in one of the problem's ways. `choices` stands behind `step`. The stepper is
  /// the model's own if `interned`.
  ModelCopy(const Problem& problem, std::size_t start, model::ChoiceSource& choices, bool interned);
  ModelCopy(const ModelCopy&) = delete;
  ModelCopy& operator=(const ModelCopy&) = delete;
  ~ModelCopy();

  [[nodiscard]] const run::Run& start() const { return run_; }
  [[nodiscard]] model::Instance& instance() const { return *run_.instance(); }
  [[nodiscard]] explorable::Stepper& stepper() const { return *stepper_; }

  /// That of the stepper's current state, as a run would compute it.
  [[nodiscard]] std::uint64_t instance_fingerprint() const;

  /// Turns the exception that is being handled into the step's failure. Returns false if it only
  /// says that the step is of no interest. Throws it again if it is not the model's.
  bool fail_by_exception();

  model::Tally tally;
  model::StepContext context{tally};
  Step step{context};

 private:
  run::Run run_;  // Builds, starts and owns the model.
  std::unique_ptr<explorable::Stepper> stepper_;
  std::vector<std::uint8_t> start_state_;
};

/// A stepper that begins in the state of a live model.
std::unique_ptr<explorable::Stepper> create_stepper(const Problem& problem,
                                                    model::Instance& instance,
                                                    model::ChoiceSource& choices, bool interned);

}  // namespace simcheck::detail::explore::stateful
