#pragma once

// Unmodified programs as a model.
//
// Each command of a `ProgramPlan` is a node. Its real processes run under the tracer (tracer/), on
// an operating system of ours (os/) over the simulated disk and network. A `Workload` may add
// clients that are coroutines. `Nodes` owns all of that and lets time pass.
//
// A run has thousands of deliveries and thread turns, far too many to list or to shrink. So the
// steps of `ProgramModel` are only the clients' operations, the faults, and the waits between them.
// All that happens within one step follows from a single choice, its `os::Schedule`. In a random
// run the `Nemesis` draws the steps.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>

#include <simcheck/core/kernel/model/scheduler.hpp>
#include <simcheck/core/systems/programs/client.hpp>
#include <simcheck/core/systems/programs/plan.hpp>

namespace simcheck {
namespace detail::programs {

class ProgramModel {
 public:
  /// The plan must outlive the model. The workload may be null.
  ProgramModel(const ProgramPlan& plan, std::unique_ptr<Workload> workload);
  ProgramModel(const ProgramModel&) = delete;
  ProgramModel& operator=(const ProgramModel&) = delete;
  ~ProgramModel();

  void declare(Check& check) const;
  void start(Step& step);
  void actions(Actions& enabled) const;
  void apply(const Action& action, Step& step);
  void check(Check& check) const;
  [[nodiscard]] std::optional<Action> calm() const;
  [[nodiscard]] std::optional<Action> draw(Scheduler& scheduler) const;
  [[nodiscard]] Instant now() const;
  [[nodiscard]] std::uint64_t max_steps() const;
  void simcheck_on_break();

  static void drop_script(ProgramPlan& plan) { prepare_for_record(plan); }

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace detail::programs

/// The model for a class that derives from Workload. That class has a `Plan`, which is or derives
/// from ProgramPlan, and may take it in its constructor.
template <class W>
class Programs : public detail::programs::ProgramModel {
  static_assert(std::is_base_of_v<Workload, W>,
                "simcheck: the argument of Programs must derive from simcheck::Workload");

 public:
  using Plan = typename W::Plan;

  explicit Programs(const Plan& plan) : ProgramModel(plan, make_workload(plan)) {}

  static std::string validate(const Plan& plan) {
    if constexpr (requires { W::validate(plan); }) {
      if (std::string problem = W::validate(plan); !problem.empty()) return problem;
    }
    return detail::programs::validate_plan(plan, true);
  }

 private:
  static std::unique_ptr<Workload> make_workload(const Plan& plan) {
    if constexpr (std::is_constructible_v<W, const Plan&>) {
      return std::make_unique<W>(plan);
    } else {
      return std::make_unique<W>();
    }
  }
};

/// The model for commands alone, which the `simcheck` program has under the name `programs`.
class Commands : public detail::programs::ProgramModel {
 public:
  using Plan = ProgramPlan;

  explicit Commands(const Plan& plan) : ProgramModel(plan, nullptr) {}

  static std::string validate(const Plan& plan) {
    return detail::programs::validate_plan(plan, false);
  }
};

}  // namespace simcheck
