#include <simcheck/core/systems/queueing/engine/deadlock.hpp>
#include <simcheck/core/systems/queueing/engine/element.hpp>
#include <simcheck/core/systems/queueing/model.hpp>
#include <simcheck/properties/suites/queueing/bugs.hpp>
#include <simcheck/properties/suites/queueing/plan.hpp>

namespace simcheck::queueing::detail::suite {
namespace {

class GeneratedNetwork : public NetworkModel {
 public:
  using Plan = NetworkPlan;
  using Bug = suite::Bug;

  GeneratedNetwork(const Plan& plan, Bug bug)
      : NetworkModel(network_of(plan), options_for(plan), elements_with(bug)) {}

  static std::string validate(const Plan& plan) { return problem_with(plan); }

  void check(Check& check) const {
    using enum engine::Happening;
    check.sometimes("a-job-departs", happened(depart));
    check.sometimes("a-job-is-preempted", happened(preempt));
    check.sometimes("a-job-is-dropped", happened(drop));
    check.sometimes("a-job-balks", happened(balk));
    check.sometimes("a-job-reneges", happened(renege));
    check.sometimes("a-signal-removes-a-job", happened(remove));
    check.sometimes("a-job-is-blocked", happened(block));
    check.sometimes("a-region-is-full", happened(shut_out));
    check.sometimes("a-job-orbits", happened(orbit));
    check.sometimes("tasks-join", happened(join));
    check.sometimes("a-cache-hits", happened(hit));
    check.sometimes("a-station-fails", happened(fail));
    check.sometimes("a-transition-fires", happened(fire));
    check.declare(PropertyKind::always, "no-job-is-forgotten");
  }

  /// Generated networks may well deadlock, but only by blocking.
  void finish(Check& check) const {
    std::size_t left = 0;
    bool blocked = false;
    for (const engine::Job& job : simulation().jobs()) {
      if (job.state != engine::JobState::gone) ++left;
      blocked = blocked || job.holds_server ||
                (job.state == engine::JobState::in_service && job.link != engine::Job::unpicked);
    }
    check.always("no-job-is-forgotten",
                 left == 0 || (blocked && !find_deadlock(simulation()).empty()),
                 "nothing more can happen, yet {} jobs remain and none is blocked", left);
  }

 private:
  static ModelOptions options_for(const Plan& plan) {
    return {.seed = plan.seed,
            .slot = plan.slotted ? std::optional(1.0) : std::nullopt,
            .max_steps = 150,
            .ticks_per_unit = 1,
            .may_deadlock = true};
  }
};

}  // namespace

SIMCHECK_MODEL(GeneratedNetwork, "queueing")
    .summary("Generated queueing networks that mix the engine's features")
    .plans(network_plans());

}  // namespace simcheck::queueing::detail::suite
