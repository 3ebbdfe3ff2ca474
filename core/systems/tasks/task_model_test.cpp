#include <gmock/gmock.h>

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <string>

#include <simcheck/core/systems/tasks/shared_variable.hpp>
#include <simcheck/core/systems/tasks/spawn.hpp>
#include <simcheck/core/systems/tasks/sync.hpp>
#include <simcheck/core/systems/tasks/timing.hpp>
#include <simcheck/core/systems/tasks/trial_test.hpp>

namespace simcheck::detail::tasks::trials {
namespace {

std::string steps_text(const run::Record& record) {
  std::string text;
  for (const run::RecordedStep& step : record.steps) {
    text += fmt::format("{}{}; ", step.action.text(), step.preempts ? "!" : "");
  }
  return text;
}

run::Record record_of(std::initializer_list<Action> actions) {
  run::Record record;
  for (const Action& action : actions) record.steps.push_back({action});
  return record;
}

Action turn(Word task) { return Action("run", task); }

Task<> yield_once() { co_await yield(); }

Task<> throw_at_once() {
  throw std::out_of_range("too far");
  co_return;
}

constexpr int second_lock_line = __LINE__ + 4;
Task<> lock_both(Mutex& first, Mutex& second) {
  const Lock outer = co_await first.scoped_lock();
  co_await sleep_for(1);
  const Lock inner = co_await second.scoped_lock();
}

constexpr int call_line = __LINE__ + 1;
Task<> call_lock_both(Mutex& first, Mutex& second) { co_await lock_both(first, second); }

TEST(Findings, ADeadlockShowsWhoWaitsForWhomAndWhere) {
  Mutex left("left");
  Mutex right("right");
  const auto main = [&]() -> Task<> {
    spawn("ann", lock_both(left, right));
    spawn("bob", call_lock_both(right, left));
    co_return;
  };
  EXPECT_EQ(verdict_of({main}),
            fmt::format("deadlock: tasks wait for each other: ann -> bob -> ann\n"
                        "ann waits for mutex right (held by bob) at {0}:{1}\n"
                        "bob waits for mutex left (held by ann) at {0}:{1}, from {0}:{2}",
                        "task_model_test.cpp", second_lock_line, call_line));
}

TEST(Findings, AreNamedAndExplained) {
  TaskHandle<> kept;
  const std::vector<std::pair<Main, std::string>> cases = {
      {[]() -> Task<> {
         EventFlag flag("go");
         co_await flag.wait();
       },
       "deadlock: every task that is left waits, and nothing can wake one\nmain waits for event "
       "go"},
      {[]() -> Task<> { co_await sleep_for(std::numeric_limits<Ticks>::max()); },
       "never-ends: a task sleeps for ever"},
      {[]() -> Task<> {
         while (true) co_await sleep_for(1);
       },
       "never-ends: tasks are still at work after 1000 fair turns"},
      {throw_at_once, "unawaited-exception: main throws std::out_of_range (too far)"},
      {[]() -> Task<> {
         const TaskHandle<> dropped_later = spawn("child", throw_at_once());
         co_await sleep_for(1);
       },
       "unawaited-exception: child throws"},
      {[&kept]() -> Task<> {
         kept = spawn("child", throw_at_once());
         co_await EventFlag().wait();
       },
       "unawaited-exception: child throws"},
      {[]() -> Task<> {
         Mutex mutex("m");
         const Lock first = co_await mutex.scoped_lock();
         co_await mutex.lock();
       },
       "lock-misuse: main locks mutex m at task_model_test.cpp:"},
      {[]() -> Task<> {
         Mutex("m").unlock();
         co_return;
       },
       "lock-misuse: main unlocks mutex m, which no task holds"},
      {[]() -> Task<> {
         Mutex mutex("m");
         co_await spawn("child", mutex.lock()).join();
       },
       "lock-misuse: child ends while it holds mutex m"},
      {[]() -> Task<> {
         Mutex mutex("m");
         ConditionVariable condition("c");
         Lock lock = co_await mutex.scoped_lock();
         lock.unlock();
         co_await condition.wait(lock);
       },
       "lock-misuse: main waits for condition c at"},
      {[]() -> Task<> {
         Mutex first("a");
         Mutex second("b");
         spawn("child", lock_both(first, second));
         co_await timeout(0, sleep_for(1));
       },
       "lock-misuse: mutex a is destroyed while child holds it"},
      {[]() -> Task<> {
         Semaphore semaphore("s", 0);
         spawn("child", semaphore.acquire());
         co_await sleep_for(1);
       },
       "lock-misuse: s is destroyed while child awaits it"},
  };
  for (const auto& [main, start] : cases) {
    EXPECT_THAT(verdict_of({main}), ::testing::StartsWith(start));
  }
}

TEST(Schedules, NameTasksAndCountOnlyRealPreemptions) {
  const auto main = []() -> Task<> {
    spawn("worker", yield_once());
    spawn("worker", yield_once());
    co_await when_all(sleep_for(1));
  };
  const model::ModelType& model = model_of({main});
  EXPECT_EQ(steps_text(run::run_calmly(model, {}).record),
            "run main; run worker; run worker; run worker.2; run worker.2; run main/1; "
            "wake main/1; run main/1; run main; ");
  const run::Record interrupted = record_of({turn("main"), turn("worker"), turn("worker.2")});
  EXPECT_THAT(steps_text(run::replay(model, interrupted).record),
              ::testing::StartsWith("run main; run worker; run worker.2!; run worker.2; run "));
}

TEST(Schedules, LetTheClockOvertakeTasksOnlyIfAsynchronous) {
  bool finished = false;
  const auto main = [&finished]() -> Task<> { finished = co_await timeout(100, yield()); };
  const run::Record slow = record_of({turn("main"), Action("wake", "main")});
  EXPECT_TRUE(run::replay(model_of({main, Timing::asynchronous}), slow).skipped.empty());
  EXPECT_FALSE(finished);
  EXPECT_EQ(run::replay(model_of({main, Timing::bounded}), slow).skipped.size(), 1);
  EXPECT_TRUE(finished);
}

TEST(Schedules, NeverCallAStarvedPollerEndless) {
  const auto main = []() -> Task<> {
    const TaskHandle<> sleeper = spawn("sleeper", sleep_for(5));
    while (!sleeper.done()) co_await yield();
  };
  const model::ModelType& model = model_of({main, Timing::asynchronous});
  run::Record unfair;
  unfair.steps.assign(5000, {turn("main")});
  const run::Outcome outcome = run::replay(model, unfair);
  EXPECT_TRUE(outcome.ended);
  EXPECT_FALSE(outcome.record.failure.has_value());
  EXPECT_TRUE(run::run_calmly(model, {}).ended);
}

TEST(Records, SurviveATaskBeingAddedOrDeleted) {
  bool with_bystander = true;
  const auto main = [&with_bystander]() -> Task<> {
    SharedVariable<int> value("value");
    const auto increment = [&value]() -> Task<> {
      const int seen = value.get();
      co_await yield();
      value.set(seen + 1);
    };
    if (with_bystander) spawn("bystander", sleep_for(3));
    const TaskHandle<> first = spawn("first", increment());
    const TaskHandle<> second = spawn("second", increment());
    co_await first.join();
    co_await second.join();
    Step::current().equal("sum", 2, value.get());
  };
  const model::ModelType& model = model_of({main});
  int failures = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    with_bystander = seed % 2 == 0;
    Scheduler scheduler(seed);
    const run::Record record = run::run_at_random(model, {}, scheduler).record;
    with_bystander = !with_bystander;
    EXPECT_EQ(run::replay(model, record).record.failure.has_value(), record.failure.has_value());
    failures += record.failure ? 1 : 0;
  }
  EXPECT_TRUE(failures > 0 && failures < 40);
}

TEST(Traces, ShowEachWaitAsASpanInItsTasksLane) {
  const auto main = []() -> Task<> {
    EventFlag flag("go");
    const TaskHandle<> waiter = spawn("waiter", flag.wait());
    co_await sleep_for(2);
    flag.set();
    co_await waiter.join();
  };
  run::TraceRecorder recorder;
  run::run_calmly(model_of({main}), {}, recorder.options());
  std::string spans;
  std::vector<std::uint64_t> open;
  for (const run::StepTrace& step_trace : recorder.step_traces()) {
    for (const model::TraceEvent& event : step_trace.events) {
      if (event.kind == model::TraceEvent::Kind::end) {
        EXPECT_EQ(std::erase(open, event.id), 1);
      }
      if (event.kind != model::TraceEvent::Kind::begin) continue;
      open.push_back(event.id);
      spans += event.actor.text() + ' ' + event.text.substr(0, event.text.find(" at ")) + "; ";
    }
  }
  EXPECT_EQ(spans, "main wait for 2 ticks; waiter wait for event go; main wait for task waiter; ");
  EXPECT_TRUE(open.empty());
}

}  // namespace
}  // namespace simcheck::detail::tasks::trials
