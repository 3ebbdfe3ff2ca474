// Models whose searches meet no failure, and must not pass either.

#include <cstdlib>
#include <stdexcept>
#include <string>
#include <thread>

#include <simcheck/simcheck.hpp>

namespace {

using namespace simcheck;

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

struct TenSteps {
  [[nodiscard]] static std::uint64_t max_steps() { return 10; }
};

struct Retrying : TenSteps {
  void actions(Actions& enabled) const { enabled.add("retry"); }
};

struct Endless : Retrying {
  void apply(const Action& /*action*/, Step& /*step*/) {}
};
SIMCHECK_MODEL(Endless, "endless");

struct NeverDone : Endless {
  [[nodiscard]] bool done() const { return false; }
};
SIMCHECK_MODEL(NeverDone, "never-done");

struct NeverFinished : Endless {
  void finish(Check& check) { check.always("drained", false); }
};
SIMCHECK_MODEL(NeverFinished, "never-finished");

/// The goal is stated in one run of 300.
struct RareGoal : Retrying {
  void apply(const Action& /*action*/, Step& step) {
    if (step.number() == 1 && step.flip("unlucky", {1, 300})) step.eventually("served", false);
  }
};
SIMCHECK_MODEL(RareGoal, "rare-goal");

/// Most runs are served and end. The rest retry for ever.
struct Livelock : TenSteps {
  void actions(Actions& enabled) const {
    if (!served) enabled.add("retry");
  }
  void apply(const Action& /*action*/, Step& step) {
    if (step.number() == 1) served = !step.flip("unlucky", {1, 50});
  }
  void check(Check& check) const { check.eventually("served", served); }

  bool served = false;
};
SIMCHECK_MODEL(Livelock, "livelock");

struct OneStep {
  void actions(Actions& enabled) const {
    if (!over) enabled.add("go");
  }

  bool over = false;
  SIMCHECK_FIELDS(over)
};

struct Once : OneStep {
  void apply(const Action& /*action*/, Step& /*step*/) { over = true; }
};
SIMCHECK_MODEL(Once, "no-property");

struct UnstatedGoal : Once {
  void start(Step& step) { step.declare(PropertyKind::eventually, "answered"); }
};
SIMCHECK_MODEL(UnstatedGoal, "unstated-goal");

struct Idle {
  void actions(Actions& /*enabled*/) const {}
  void apply(const Action& /*action*/, Step& /*step*/) {}
};
SIMCHECK_MODEL(Idle, "idle");

struct Undecided : OneStep {
  void apply(const Action& /*action*/, Step& step) {
    over = true;
    step.inconclusive("ioctl is not modelled");
  }
};
SIMCHECK_MODEL(Undecided, "undecided");

struct RealThreads : OneStep {
  void apply(const Action& /*action*/, Step& step) {
    std::jthread([this] { over = true; }).join();
    step.always("ran", over);
  }
};
SIMCHECK_MODEL(RealThreads, "real-threads");

struct Grid {
  void actions(Actions& enabled) const {
    if (across < 3) enabled.add("across");
    if (down < 3) enabled.add("down");
  }
  void move(const Action& action) { ++(action.is("across") ? across : down); }

  int across = 0;
  int down = 0;
};

struct KnownEarly : Grid {
  void apply(const Action& action, Step& step) {
    move(action);
    step.always("old", across + down != 1);
  }
};
SIMCHECK_MODEL(KnownEarly, "known-early");

struct KnownThrow : Grid {
  void apply(const Action& action, Step& step) {
    move(action);
    const std::string id = std::to_string(step.integer("id", 0, 9));
    if (across == 3 && down == 0) throw std::runtime_error("no entry " + id);
    if (is_set("NEW_BUG") && across == 0 && down == 3) throw std::runtime_error("a new bug");
  }
};
SIMCHECK_MODEL(KnownThrow, "known-throw");

/// About one run in three finds no valid plan.
struct RarePlans {
  struct Plan {
    int a = 0;
    int b = 0;
    SIMCHECK_FIELDS(range(a, 0, 31), range(b, 0, 31))
  };
  static std::string validate(const Plan& plan) {
    return plan.a == 20 && plan.b == 7 ? "" : "rare";
  }

  void actions(Actions& enabled) const { enabled.add("go"); }
  void apply(const Action& /*action*/, Step& step) { step.always("never", false); }

  Plan plan;
};
SIMCHECK_MODEL(RarePlans, "rare-plans");

/// A property of the plan alone takes no step, and is right.
struct PlanAlone {
  struct Plan {
    int number = 0;
    SIMCHECK_FIELDS(range(number, 0, 9))
  };

  void actions(Actions& /*enabled*/) const {}
  void apply(const Action& /*action*/, Step& /*step*/) {}
  void check(Check& check) const { check.always("digit", plan.number < 10); }

  Plan plan;
};
SIMCHECK_MODEL(PlanAlone, "plan-alone");

}  // namespace
