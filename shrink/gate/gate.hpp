#pragma once

#include <cstdint>
#include <functional>
#include <unordered_set>
#include <vector>

#include <simcheck/shrink/gate/size.hpp>
#include <simcheck/shrink/shrink.hpp>

// The gate is the only judge of candidates. Passes read `best()`, edit a copy and `offer` it.
//
//   size.hpp     what "smaller" means
//   trees.hpp    a plan, or a step's choices, as a fields::Tree and back
//   values.hpp   all of a record's trees, for passes to walk over and edit
namespace simcheck::detail::shrink::gate {

/// Thrown by the gate, to end shrinking.
struct OutOfBudget {};

/// The arguments of `shrink`.
struct Task {
  const fields::Shape* plan_shape = nullptr;
  Runner run;
  std::function<bool()> out_of_budget = {};
  GeneratedPlans generated_plans = {};
};

/// Runs each candidate, and keeps what really happened if that is smaller and fails in the same
/// way.
class Gate {
 public:
  Gate(run::Record failing, Task task);

  /// If it returns true, `best()` has changed, perhaps to something much shorter than the
  /// candidate.
  bool offer(const run::Record& candidate);

  /// Offers a changed plan with the steps, and then with the faults alone, since another plan may
  /// fail best by other steps.
  bool offer_plan(const run::Record& candidate);

  /// Runs a pass, but ends it once it has replayed much without gain. Returns false if it did.
  bool run_pass(void (*pass)(Gate&));

  /// Makes the result of a run the best, even if it is larger. It must fail in the same way.
  void restart_from(run::Record failing);

  /// Step `i` of it has the id `i + 1`.
  [[nodiscard]] const run::Record& best() const { return best_; }
  [[nodiscard]] const std::vector<run::RecordedStep>& steps() const { return best_.steps; }
  [[nodiscard]] const RecordSize& size() const { return size_; }
  [[nodiscard]] const Task& task() const { return task_; }
  [[nodiscard]] const std::vector<run::Record>& others() const { return others_; }
  [[nodiscard]] std::uint64_t accepted() const { return accepted_; }
  [[nodiscard]] std::uint64_t candidates() const { return forgotten_ + tried_.size(); }

 private:
  void spend_effort();
  void note_other(run::Record record);

  Task task_;
  model::Failure target_;
  run::Record best_;
  RecordSize size_;
  std::vector<run::Record> others_;
  std::unordered_set<std::uint64_t> tried_;
  std::uint64_t forgotten_ = 0;
  std::uint64_t accepted_ = 0;

  // The pass in progress has offered this many candidates since the record had that weight.
  bool in_pass_ = false;
  std::uint64_t fruitless_ = 0;
  std::uint64_t weight_at_last_gain_ = 0;
};

}  // namespace simcheck::detail::shrink::gate
