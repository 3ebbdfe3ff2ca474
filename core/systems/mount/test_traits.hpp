#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include <simcheck/core/kernel/model/hooks.hpp>
#include <simcheck/core/kernel/model/model.hpp>
#include <simcheck/core/systems/mount/lives.hpp>

// What the crash tests ask of the user's class, with the defaults for what it may leave out.
namespace simcheck::detail::mount {

template <class Test>
using PlanFor = std::conditional_t<model::HasPlan<Test>, model::PlanOf<Test>, CrashPlan>;

template <class Test>
struct BugsOf {};
template <model::HasBugs Test>
struct BugsOf<Test> {
  using Bug = typename Test::Bug;
};

SIMCHECK_DETAIL_HOOK(prepare, "`void prepare(simcheck::Step&)`");

template <class Test>
concept Prepares = requires(Test& test, Step& step) { test.prepare(step); };

template <class Test>
constexpr bool require_crash_test() {
  static_assert(
      requires { std::string(Test::directory); },
      "simcheck: a crash test needs `static constexpr const char* directory`");
  static_assert(
      requires(Test& test, Step& step) { test.workload(step); },
      "simcheck: a crash test needs `void workload(simcheck::Step&)`");
  static_assert(
      requires(Test& test, Step& step) { test.recover(step); },
      "simcheck: a crash test needs `void recover(simcheck::Step&)`");
  static_assert(
      Prepares<Test> || !requires(Test& test) { test.prepare(); },
      "simcheck: a crash test's `prepare` must be `void prepare(simcheck::Step&)`");
  static_assert(
      requires(PlanFor<Test> plan) {
        { plan.disk } -> std::same_as<DiskRules&>;
        { plan.faults } -> std::same_as<FileFaults&>;
      },
      "simcheck: a crash test's Plan needs `simcheck::DiskRules disk` and "
      "`simcheck::FileFaults faults`");
  return true;
}

template <class Test>
std::vector<std::string> hooks_of_test() {
  using model::Call;
  std::vector<std::string> found =
      model::checked_hooks<Test, Call<model::hook::declare, Check&>,
                           Call<model::hook::validate, const PlanFor<Test>&>>();
  if (model::checked_hook<prepare, Test, Call<prepare, Step&>>()) found.emplace_back("prepare");
  found.insert(found.end(), {"workload", "recover"});
  return found;
}

template <class Test>
void start_test(Test& test, const Lives& lives, Step& step) {
  lives.start(step);
  if constexpr (requires(Check& check) { test.declare(check); }) test.declare(step);
}

template <class Test, class... Bug>
Test make_test(const PlanFor<Test>& plan, Bug... bug) {
  if constexpr (model::HasPlan<Test>) {
    return Test{plan, bug...};
  } else {
    return Test{bug...};
  }
}

template <class Test>
constexpr std::uint32_t rounds_of() {
  if constexpr (requires { Test::rounds; }) {
    static_assert(Test::rounds >= 1, "simcheck: a crash test needs at least one round");
    return Test::rounds;
  } else {
    return 1;
  }
}

template <class Test>
Lives make_lives(const PlanFor<Test>& plan) {
  return {std::string(Test::directory), plan.disk, plan.faults, rounds_of<Test>(), Prepares<Test>};
}

template <class Test>
std::string validate_plan(const PlanFor<Test>& plan) {
  std::string problem = Lives::validate(plan.disk);
  if constexpr (requires { Test::validate(plan); }) {
    if (problem.empty()) problem = Test::validate(plan);
  }
  return problem;
}

template <class Test>
void do_job(Test& test, Job job, Step& step) {
  if (job == Job::workload) test.workload(step);
  if (job == Job::recover) test.recover(step);
  if constexpr (Prepares<Test>) {
    if (job == Job::prepare) test.prepare(step);
  }
}

}  // namespace simcheck::detail::mount
