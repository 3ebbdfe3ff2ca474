#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <simcheck/core/kernel/model/scheduler.hpp>
#include <simcheck/core/systems/programs/nodes.hpp>

namespace simcheck::detail::programs {

inline constexpr Word wait_verb = "wait";
inline constexpr Word finish_verb = "finish";

/// A next step, with what its action does not say. None of that is needed to replay it, since the
/// record has its time and its choices.
struct Intent {
  Action action;
  bool calm = true;       // Its schedule is 0, and no choice.
  bool detached = false;  // An operation is left to go on in later steps.
  Instant until = Instant::never();
  std::uint64_t activity = 0;  // A wait ends once this much has happened, unless it is 0.
};

/// What a nemesis may choose from.
struct Options {
  std::vector<Action> operations;
  std::vector<Action> faults;
  std::vector<Action> recoveries;
  Instant now;
  Instant deadline;  // No wait goes beyond it.
};

/// Draws the steps of one random run. As in swarm testing, each run has its own mix of operations
/// and faults, and its own scale of waits. It knows nothing of the programs.
class Nemesis {
 public:
  Nemesis(const ProgramPlan& plan, Scheduler& scheduler);

  Intent draw(const Options& options);

 private:
  Intent wait(const Options& options);
  /// Picks a verb by this run's weights, and then one of the actions with that verb.
  Action pick(const std::vector<Action>& actions);
  Action vary_amount(Action action);

  const ProgramPlan* plan_;
  Scheduler* scheduler_;
  bool calm_;
  bool just_waited_ = false;
  bool just_detached_ = false;
};

}  // namespace simcheck::detail::programs
