#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <simcheck/core/systems/mount/test_traits.hpp>

namespace simcheck {
namespace detail::mount {

/// No file is open between two steps, so the whole state can be listed if the test's own is.
template <class Test>
struct CrashTestState {
  Lives lives;
  std::optional<Test> test;
};

template <fields::HasFields Test>
struct CrashTestState<Test> {
  Lives lives;
  std::optional<Test> test;
  SIMCHECK_FIELDS(lives, test)
};

}  // namespace detail::mount

/// The model that crash-tests a class with these members:
///
///     static constexpr const char* directory = "/data";   where the simulated disk appears
///     void workload(Step&);      uses the code under test, and notes what it acknowledges
///     void recover(Step&);       opens the files again, and states what must be there
///
/// and any of these:
///
///     void prepare(Step&);       makes the first files, durably and with no faults
///     static constexpr int rounds;   how many workloads a run has; by default 1
///     struct Plan;               with the members of CrashPlan, and passed to the constructor
///     enum class Bug;  validate(plan);  declare(check);  SIMCHECK_FIELDS(...)      as for any
///     model
///
/// Each call is one process, so the objects under test belong in its local variables. What the test
/// must remember belongs in its members, which a crash puts back as they were at that moment.
template <class Test>
class CrashTest : public detail::mount::CrashTestState<Test>, public detail::mount::BugsOf<Test> {
  static_assert(detail::mount::require_crash_test<Test>());
  static_assert(std::copy_constructible<Test>,
                "simcheck: a crash test must be copyable: keep the objects under test in local "
                "variables of `workload` and `recover`");

 public:
  using Plan = detail::mount::PlanFor<Test>;

  template <class... PlantedBug>
  explicit CrashTest(const Plan& plan, PlantedBug... bug)
      : detail::mount::CrashTestState<Test>{detail::mount::make_lives<Test>(plan),
                                            detail::mount::make_test<Test>(plan, bug...)} {}

  static std::string validate(const Plan& plan) { return detail::mount::validate_plan<Test>(plan); }

  static std::vector<std::string> simcheck_hooks() { return detail::mount::hooks_of_test<Test>(); }

  void start(Step& step) { detail::mount::start_test(*this->test, this->lives, step); }
  void actions(Actions& enabled) const { this->lives.actions(enabled); }
  std::optional<Action> draw(Scheduler& scheduler) const { return this->lives.draw(scheduler); }
  [[nodiscard]] Value observe() const { return this->lives.view(); }

  void apply(const Action& action, Step& step) {
    const detail::mount::Job job = this->lives.apply(action, step);
    if (job == detail::mount::Job::none) return;
    std::optional<Test> at_crash;
    this->lives.run(step, [&] { detail::mount::do_job(*this->test, job, step); },
                    {.at_crash = [&] { at_crash.emplace(*this->test); }});
    if (at_crash) this->test.emplace(std::move(*at_crash));
    this->lives.end_process(step);
  }
};

}  // namespace simcheck
