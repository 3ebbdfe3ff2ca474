#pragma once

#include <sched.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <simcheck/core/systems/mount/test_traits.hpp>
#include <simcheck/core/systems/threads/current.hpp>
#include <simcheck/core/systems/threads/process.hpp>

// This is all in a header, so that simcheck::files does not need the runtime for threads.
namespace simcheck {
namespace detail::mount {

/// Lives whose processes have threads. A step is one thread's turn, which lasts until the thread
/// blocks or is preempted. A step for each scheduling point would make records of thousands.
class ThreadedLives {
 public:
  explicit ThreadedLives(const ThreadOptions& options) : process_(options) {}

  void actions(const Lives& lives, Actions& enabled) const {
    if (!running_) {
      lives.actions(enabled);
      return;
    }
    process_.actions(enabled);
    if (lives.may_lose_power()) enabled.add_fault("power-loss");
  }

  [[nodiscard]] std::optional<Action> calm(const Lives& lives) const {
    return running_ ? process_.calm() : lives.calm();
  }

  std::optional<Action> draw(const Lives& lives, Scheduler& scheduler) const {
    // From a switch at every other point down to a few in a long life.
    preemption_odds_ = {1, std::uint64_t{1} << scheduler.setting("preemptions", 1, 9)};
    if (!running_) return lives.draw(scheduler);
    enabled_.clear();
    process_.actions(enabled_);
    if (enabled_.empty()) return std::nullopt;
    return enabled_[scheduler.random().below(enabled_.size())];
  }

  void apply(Lives& lives, const Action& action, Step& step,
             const std::function<void(Job, Step&)>& do_job) {
    if (running_ && !action.fault) {
      take_turn(lives, action, step);
      return;
    }
    if (std::exchange(running_, false)) lives.end_process(step);
    const Job job = lives.apply(action, step);
    if (job == Job::none) return;
    // The job outlasts this step, so it gets a Step of its own on the run's context.
    step_.emplace(model::context_of(step));
    process_.start([this, job, do_job] { do_job(job, *step_); }, step);
    running_ = true;
    if (const std::optional<Action> first = process_.calm()) take_turn(lives, *first, step);
  }

  void finish(Check& check) const {
    if (running_) process_.finish(check);
  }

 private:
  void take_turn(Lives& lives, const Action& action, Step& step) {
    static constexpr ThreadHooks hooks = {[] { threads::scheduling_point("uses a file"); },
                                          [] { sched_yield(); }, threads::kill_process};
    const auto run_thread = [&] {
      process_.apply(action, step);
      while (goes_on(action, step)) process_.apply(action, step);
    };
    lives.run(step, run_thread, {.threads = &hooks});
    if (!process_.ended()) return;
    running_ = false;
    lives.end_process(step);
  }

  bool goes_on(const Action& action, Step& step) const {
    if (step.failed() || model::context_of(step).undecided || !action.is("run")) return false;
    const std::optional<Action> next = process_.calm();
    if (!next || !next->is_like(action)) return false;
    enabled_.clear();
    process_.actions(enabled_);
    return enabled_.size() == 1 || !step.flip("preempted", preemption_odds_);
  }

  threads::Process process_;
  bool running_ = false;
  std::optional<Step> step_;
  mutable Ratio preemption_odds_ = {1, 16};  // The search's affair, and no part of the state.
  mutable Actions enabled_;
};

template <class Plan>
ThreadOptions thread_options_of(const Plan& plan) {
  if constexpr (requires { ThreadOptions(plan.threads); }) {
    return plan.threads;
  } else {
    return {};
  }
}

}  // namespace detail::mount

/// CrashTest for code that starts threads. A crash stops them all for good, and global variables
/// start afresh in each process. The test's Plan may have a member `ThreadOptions threads`.
template <class Test>
class ThreadedCrashTest : public detail::mount::BugsOf<Test> {
  static_assert(detail::mount::require_crash_test<Test>());

 public:
  using Plan = detail::mount::PlanFor<Test>;

  template <class... PlantedBug>
  explicit ThreadedCrashTest(const Plan& plan, PlantedBug... bug)
      : threads_(detail::mount::thread_options_of(plan)),
        lives_(detail::mount::make_lives<Test>(plan)),
        test_(detail::mount::make_test<Test>(plan, bug...)) {}

  static std::string validate(const Plan& plan) {
    const std::string problem =
        detail::threads::Process::validate(detail::mount::thread_options_of(plan));
    return problem.empty() ? detail::mount::validate_plan<Test>(plan) : problem;
  }

  static std::vector<std::string> simcheck_hooks() { return detail::mount::hooks_of_test<Test>(); }

  /// Each process has its own limit, so this one is only a backstop.
  static std::uint64_t max_steps() { return 10'000'000; }

  void start(Step& step) { detail::mount::start_test(test_, lives_, step); }
  void actions(Actions& enabled) const { threads_.actions(lives_, enabled); }
  [[nodiscard]] std::optional<Action> calm() const { return threads_.calm(lives_); }
  std::optional<Action> draw(Scheduler& scheduler) const {
    return threads_.draw(lives_, scheduler);
  }
  void finish(Check& check) const { threads_.finish(check); }
  [[nodiscard]] Value observe() const { return lives_.view(); }

  void apply(const Action& action, Step& step) {
    threads_.apply(lives_, action, step, [this](detail::mount::Job job, Step& own_step) {
      detail::mount::do_job(test_, job, own_step);
    });
  }

 private:
  detail::mount::ThreadedLives threads_;  // Dies last, since the test's memory is on its heap.
  detail::mount::Lives lives_;
  Test test_;
};

}  // namespace simcheck
