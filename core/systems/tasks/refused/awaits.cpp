// Must not compile: each test picks one mistake, and looks for the one error that it earns.

#include <simcheck/core/systems/tasks/task.hpp>
#include <simcheck/core/systems/tasks/task_model.hpp>

#ifdef FOREIGN_AWAITABLE
simcheck::Task<> leave_the_simulation() { co_await std::suspend_always(); }
#endif

struct Foreign {
  struct promise_type {
    Foreign get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};

#ifdef FOREIGN_COROUTINE
Foreign await_outside_a_run(simcheck::Task<> task) { co_await std::move(task); }
#endif

#ifdef TASKS_CHECK_TAKES_STEP
struct Program {
  simcheck::Task<> main() { co_return; }
  void check(simcheck::Step& step) const { step.always("never", false); }
};
const auto hooks = simcheck::Tasks<Program>::simcheck_hooks();
#endif
