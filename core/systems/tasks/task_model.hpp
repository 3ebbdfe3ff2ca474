#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/core/kernel/base/event_queue.hpp>
#include <simcheck/core/kernel/model/hooks.hpp>
#include <simcheck/core/kernel/model/model.hpp>
#include <simcheck/core/systems/tasks/executor.hpp>

namespace simcheck {
namespace detail::tasks {

/// Tasks as a model. It has two actions:
///
///     run TASK     the task goes on until it next awaits an operation
///     wake TASK    the clock moves to the earliest deadline, which is this task's
///
/// After `free_steps`, only the calm action is enabled. That order is fair, so tasks that are still
/// at work after as many steps again are not merely starved by the search.
class TaskModel final : public Executor {
 public:
  TaskModel(Timing timing, std::uint64_t free_steps, bool standard_conditions);
  ~TaskModel() override { destroy_tasks(); }

  void start(Task<> main, Step& step);
  void actions(Actions& enabled) const;
  [[nodiscard]] std::optional<Action> calm() const;
  [[nodiscard]] std::optional<Action> draw(Scheduler& scheduler) const;
  void apply(const Action& action, Step& step);
  void finish() const;

  [[nodiscard]] Instant now() const { return now_; }
  [[nodiscard]] Timing timing() const { return timing_; }
  [[nodiscard]] std::uint64_t max_steps() const { return 2 * free_steps_; }
  [[nodiscard]] std::uint64_t abstract_state() const;

  bool arm(Timer& timer, Ticks delay) override;
  void disarm(Timer& timer) override;
  Instant read_clock() override;

 private:
  /// Ties go by name and not by age, so that steps which set timers commute.
  struct Alarm {
    Instant deadline;
    std::uint64_t name_key;
    Timer* timer;

    bool operator<(const Alarm& other) const;
  };

  [[nodiscard]] bool clock_can_move() const;
  [[nodiscard]] bool must_be_fair() const { return steps_ >= free_steps_; }
  [[nodiscard]] bool current_has_time_left() const;
  [[nodiscard]] bool clock_is_overdue() const;
  [[nodiscard]] Action wake_action() const;
  [[nodiscard]] SpawnedTask* ready_task_named(const Action& action) const;
  [[nodiscard]] std::optional<scheduling::Intent> intent_of(scheduling::ActorNumber number) const;
  void move_clock(Step& step);

  Timing timing_;
  std::uint64_t free_steps_;
  std::uint64_t steps_ = 0;
  Instant now_;
  base::EventQueue<Alarm> alarms_;
  std::uint64_t clock_idle_since_ = 0;
  SpawnedTask* current_ = nullptr;  // The task that took the last step, if it is still ready.
  std::uint64_t streak_ = 0;        // Its steps in a row.
};

template <class Program>
struct BugOf {
  using Type = void;
};
template <model::HasBugs Program>
struct BugOf<Program> {
  using Type = typename Program::Bug;
};

template <class Program>
concept ChecksEveryStep = requires(Program& program, Check& check) { program.check(check); };

template <class Program>
concept MarksSharedState = requires { requires Program::marks_shared_state; };

template <class Program>
concept HasStandardConditions = requires { requires Program::standard_condition_variables; };

template <class Program>
Timing timing_of(const Program& program) {
  if constexpr (requires { program.timing(); }) {
    return program.timing();
  } else {
    return Timing::asynchronous;
  }
}

}  // namespace detail::tasks

/// Makes a model of a program: a class with `Task<> main()`. A run ends when every task has.
///
///     SIMCHECK_MODEL(simcheck::Tasks<Bank>, "bank");
///
/// As a model would, the program may have `Plan`, `Bug`, `validate`, `check`, `finish`, `observe`,
/// `timing` and `max_steps`. In `declare(Check&)` it can name the properties that its tasks state.
/// With `static constexpr bool marks_shared_state = true` it promises that
/// whatever its tasks share is constant, a SharedVariable, or guarded by a Mutex. With
/// `static constexpr bool standard_condition_variables = true`, a wait may end spuriously and
/// `notify_one` may wake any waiter, as the C++ standard allows.
template <class Program>
class Tasks {
 public:
  using Plan = detail::model::PlanOf<Program>;
  using Bug = typename detail::tasks::BugOf<Program>::Type;

  static constexpr bool preemptive = true;
  static constexpr bool simcheck_reports_actors = true;

  /// A `check` sees the states between steps, which reordering independent steps would change.
  static constexpr bool reports_accesses =
      detail::tasks::MarksSharedState<Program> && !detail::tasks::ChecksEveryStep<Program>;

  template <class... Settings>
  explicit Tasks(const Settings&... settings)
      : program_{settings...},
        model_(detail::tasks::timing_of(program_), detail::model::max_steps_of(program_),
               detail::tasks::HasStandardConditions<Program>) {}

  static std::string validate([[maybe_unused]] const Plan& plan) {
    if constexpr (requires { Program::validate(plan); }) {
      return Program::validate(plan);
    } else {
      return {};
    }
  }

  static std::vector<std::string> simcheck_hooks() {
    using detail::model::Call;
    namespace hook = detail::model::hook;
    return detail::model::checked_hooks<
        Program, Call<hook::validate, const Plan&>, Call<hook::declare, Check&>,
        Call<hook::check, Check&>, Call<hook::finish, Check&>, Call<hook::done>,
        Call<hook::observe>, Call<hook::timing>, Call<hook::max_steps>>();
  }

  void simcheck_verify() const { model_.verify(); }

  void start(Step& step) {
    static_assert(
        requires { Task<>(program_.main()); },
        "simcheck: a program of tasks needs `simcheck::Task<> main()`");
    Check& check = step;
    if constexpr (requires { program_.declare(check); }) program_.declare(check);
    model_.start(program_.main(), step);
  }

  void actions(Actions& enabled) const { model_.actions(enabled); }
  [[nodiscard]] std::optional<Action> calm() const { return model_.calm(); }
  std::optional<Action> draw(Scheduler& scheduler) const { return model_.draw(scheduler); }
  void apply(const Action& action, Step& step) { model_.apply(action, step); }
  void check(Check& check) { detail::model::check_model(program_, check); }

  void finish(Check& check) {
    model_.finish();
    if (!check.failed()) detail::model::finish_model(program_, check);
  }

  [[nodiscard]] auto observe() const
    requires detail::model::Observable<Program>
  {
    return program_.observe();
  }

  [[nodiscard]] Instant now() const { return model_.now(); }
  [[nodiscard]] Timing timing() const { return model_.timing(); }
  [[nodiscard]] std::uint64_t max_steps() const { return model_.max_steps(); }
  [[nodiscard]] std::uint64_t abstract_state() const { return model_.abstract_state(); }

 private:
  Program program_;  // Outlives the frames, which refer to it.
  detail::tasks::TaskModel model_;
};

}  // namespace simcheck
