#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/core/kernel/run/trace_recorder.hpp>
#include <simcheck/core/systems/cluster/cluster.hpp>

namespace simcheck {

/// Why a stretch of a scripted run came to its end.
enum class RunEnd : std::uint8_t {
  drained,  // Nothing more was due.
  capped,   // It had taken as many steps as it might.
  failed,   // A property failed.
};

namespace detail::cluster {

/// All of ScriptedCluster that does not depend on the system.
class ScriptedRun : private model::ChoiceSource {
 public:
  /// Takes all that is due within `delta`, or the plan's `max_steps` of it, and moves time on.
  RunEnd run_for(Ticks delta);
  /// Takes steps until nothing is due, but at most `cap` of them.
  RunEnd run_until_idle(std::uint64_t cap);

  /// Strikes now, whatever the plan's budget. False if the fault makes no sense now, as the restart
  /// of a node that is up makes none. Throws InputError if it never could.
  bool inject(Fault fault, std::vector<NodeId> nodes = {}, std::int64_t amount = 0);

  [[nodiscard]] Instant now() const { return now_; }
  [[nodiscard]] std::uint64_t steps() const { return record_.steps.size(); }
  /// The first property that failed, and its message; empty if none has.
  [[nodiscard]] std::string failure() const;
  /// A metric such as `messages-sent`, one of the system's own counters, or a fault's verb.
  [[nodiscard]] std::uint64_t count(Word name) const;
  [[nodiscard]] std::string trace() const { return run::trace_text(record_, step_traces_); }

 protected:
  explicit ScriptedRun(std::uint64_t seed);
  ~ScriptedRun() override = default;

  /// Throws InputError if there is a problem.
  static void require_possible(const std::string& problem);
  static void lift_limits(ClusterPlan& plan);
  void begin(const world::World& world, const Script& script);

 private:
  virtual void start(Step& step) = 0;
  virtual void apply(const Action& action, Step& step) = 0;

  std::int64_t answer(const model::ChoiceRequest& request) override;
  RunEnd run_until(Instant limit, std::uint64_t cap);
  void take(const Action& action);

  const world::World* world_ = nullptr;
  const Script* script_ = nullptr;
  Scheduler scheduler_;
  model::Tally tally_;
  Trace trace_;
  model::StepContext context_{tally_};
  Step step_{context_};
  run::Record record_;
  std::vector<run::StepTrace> step_traces_;
  Instant now_;
};

}  // namespace detail::cluster

/// A cluster that an ordinary test drives by hand. The seed decides latencies, timeouts and the
/// nodes' own choices; the only faults are those of the plan's script and those injected. The
/// horizon does not apply, and exceptions from nodes reach the caller.
template <class System>
class ScriptedCluster final : public detail::cluster::ScriptedRun {
 public:
  using Plan = typename Cluster<System>::Plan;

  /// Throws InputError if the plan is impossible. A system with planted bugs takes one of them.
  template <class... Bug>
  explicit ScriptedCluster(Plan plan = {}, std::uint64_t seed = 0, Bug... bug)
      : ScriptedRun(seed), plan_(prepared(std::move(plan))), cluster_(plan_, bug...) {
    static_cast<void>(&Cluster<System>::simcheck_hooks);  // Refuses a hook that would be ignored.
    begin(cluster_.world_, cluster_.script_);
  }

  const Cluster<System>& operator*() const { return cluster_; }
  const Cluster<System>* operator->() const { return &cluster_; }

 private:
  static Plan prepared(Plan plan) {
    plan.horizon = Instant::never().ticks;
    require_possible(Cluster<System>::validate(plan));
    lift_limits(plan);
    return plan;
  }

  void start(Step& step) override {
    cluster_.start(step);
    cluster_.check(step);
  }

  void apply(const Action& action, Step& step) override {
    cluster_.apply(action, step);
    cluster_.check(step);
  }

  Plan plan_;
  Cluster<System> cluster_;
};

}  // namespace simcheck
