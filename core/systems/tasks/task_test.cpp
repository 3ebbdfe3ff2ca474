#include <gmock/gmock.h>

#include <limits>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <simcheck/core/systems/tasks/channel.hpp>
#include <simcheck/core/systems/tasks/spawn.hpp>
#include <simcheck/core/systems/tasks/sync.hpp>
#include <simcheck/core/systems/tasks/timing.hpp>
#include <simcheck/core/systems/tasks/trial_test.hpp>

namespace simcheck::detail::tasks::trials {
namespace {

using ::testing::HasSubstr;

constexpr Ticks longest = std::numeric_limits<Ticks>::max();

/// Writes its name in a log when it is destroyed.
class Epitaph {
 public:
  Epitaph(std::string& log, char name) : log_(&log), name_(name) {}
  Epitaph(const Epitaph&) = delete;
  Epitaph& operator=(const Epitaph&) = delete;
  ~Epitaph() { *log_ += name_; }

 private:
  std::string* log_;
  char name_;
};

Task<int> after(Ticks delay, int value) {
  co_await sleep_for(delay);
  co_return value;
}

Task<int> failing_after(Ticks delay) {
  co_await sleep_for(delay);
  throw std::runtime_error("broken");
}

Task<> mourned(std::string& log, char name, Task<int> work) {
  const Epitaph epitaph(log, name);
  co_await work;
}

/// What awaiting it throws.
template <class Work>
Task<std::string> error_of(Work work) {
  try {
    co_await work;
  } catch (const std::exception& error) {
    co_return error.what();
  }
  co_return "nothing";
}

/// Runs the body as `main`, and expects the run to pass. GoogleTest's ASSERT macros return, so the
/// bodies use EXPECT.
#define TASK_TEST(Suite, Name)                                  \
  Task<> Suite##Name();                                         \
  TEST(Suite, Name) { EXPECT_EQ(verdict_of(Suite##Name), ""); } \
  Task<> Suite##Name()

TASK_TEST(Tasks, GiveResultsThatCannotBeCopied) {
  const auto boxed = []() -> Task<std::unique_ptr<int>> { co_return std::make_unique<int>(7); };
  const std::unique_ptr<int> called = co_await boxed();
  const std::unique_ptr<int> joined = co_await spawn("child", boxed()).join();
  EXPECT_EQ(*called + *joined, 14);
}

TASK_TEST(Tasks, ThrowToTheirAwaiters) {
  std::string errors = co_await error_of(failing_after(1));
  errors += co_await error_of(spawn("child", failing_after(1)).join());
  errors += co_await error_of(timeout(5, failing_after(1)));
  errors += co_await error_of(when_any(after(2, 0), failing_after(1)));
  EXPECT_EQ(errors, "brokenbrokenbrokenbroken");
}

TASK_TEST(Tasks, RefuseToBeUsedTwice) {
  Task<int> task = after(1, 1);
  co_await task;
  std::string error = co_await error_of(std::move(task));
  EXPECT_THAT(error, HasSubstr("already been awaited"));

  const TaskHandle<int> child = spawn("child", after(1, 1));
  const TaskHandle<int> joiner = spawn("joiner", child.join());
  co_await sleep_for(2);
  error = co_await error_of(child.join());
  EXPECT_THAT(error, HasSubstr("child has already been joined"));
  EXPECT_THROW(TaskHandle<>().cancel(), std::logic_error);
}

TEST(Tasks, ExistOnlyWithinARun) {
  EXPECT_THROW(spawn("early", after(1, 1)), std::logic_error);
  EXPECT_THROW(now(), std::logic_error);
  EXPECT_THROW(static_cast<void>(Mutex().try_lock()), std::logic_error);
}

TASK_TEST(Sleepers, WakeInTimeOrder) {
  std::string log;
  co_await when_all(mourned(log, 'c', after(30, 0)), mourned(log, 'a', after(10, 0)),
                    mourned(log, 'b', after(20, 0)));
  EXPECT_EQ(log, "abc");
  co_await sleep_for(-5);
  EXPECT_EQ(now().ticks, 30);
}

TASK_TEST(Sleepers, Saturate) {
  co_await sleep_for(5);
  const bool woke = co_await timeout(10, sleep_for(longest));
  const bool woke_from_overflow = co_await timeout(10, sleep_for(longest - 1));
  const bool finished = co_await timeout(longest, sleep_for(10));
  EXPECT_FALSE(woke || woke_from_overflow);
  EXPECT_TRUE(finished);
  EXPECT_EQ(now().ticks, 35);
}

TASK_TEST(Timeouts, GiveTheResultOrNothing) {
  const std::optional<int> quick = co_await timeout(5, after(4, 1));
  const std::optional<int> slow = co_await timeout(5, after(6, 1));
  EXPECT_EQ(quick, 1);
  EXPECT_EQ(slow, std::nullopt);
  EXPECT_EQ(now().ticks, 9);
}

TASK_TEST(Timeouts, Nest) {
  const auto inner_first = co_await timeout(5, timeout(3, after(9, 1)));
  const auto outer_first = co_await timeout(3, timeout(5, after(9, 1)));
  const auto together = co_await timeout(3, timeout(3, after(9, 1)));
  EXPECT_TRUE(inner_first.has_value() && !inner_first->has_value());
  EXPECT_FALSE(outer_first.has_value() || together.has_value());
}

TASK_TEST(Timeouts, DestroyBranchesBeforeTheirParent) {
  std::string log;
  const auto parent = [&log]() -> Task<> {
    const Epitaph epitaph(log, 'p');
    co_await when_all(mourned(log, 'a', after(9, 0)), mourned(log, 'b', after(9, 0)));
  };
  co_await timeout(2, parent());
  EXPECT_EQ(log, "abp");
}

TASK_TEST(Cancellation, DestroysFramesAndReachesTheJoiner) {
  std::string log;
  const TaskHandle<> child = spawn("child", mourned(log, 'c', after(9, 0)));
  co_await sleep_for(1);
  child.cancel();
  EXPECT_FALSE(child.done());
  const std::string error = co_await error_of(child.join());
  EXPECT_EQ(error + log, "child was cancelledc");
  EXPECT_EQ(now().ticks, 1);
}

TASK_TEST(Cancellation, LeavesAnEndedTaskItsResult) {
  const TaskHandle<int> child = spawn("child", after(1, 5));
  co_await sleep_for(2);
  child.cancel();
  const int result = co_await child.join();
  EXPECT_EQ(result, 5);
}

TASK_TEST(Branches, GiveAllResultsOrTheFirst) {
  const auto all = co_await when_all(after(2, 1), yield(), after(1, 3));
  EXPECT_EQ(all, std::tuple(1, std::monostate(), 3));
  const auto first = co_await when_any(after(2, 1), after(1, 3), sleep_for(longest));
  EXPECT_EQ(std::get<1>(first), 3);

  const auto countdown = [](int count) {
    std::vector<Task<int>> tasks;
    for (int i = count; i > 0; --i) tasks.push_back(after(i, 10 * i));
    return tasks;
  };
  const std::vector<int> listed = co_await when_all(countdown(3));
  const std::vector<int> none = co_await when_all(countdown(0));
  const std::pair<std::size_t, int> winner = co_await when_any(countdown(3));
  EXPECT_EQ(listed, std::vector({30, 20, 10}));
  EXPECT_TRUE(none.empty());
  EXPECT_EQ(winner, std::pair(std::size_t{2}, 10));
  EXPECT_THROW(static_cast<void>(when_any(countdown(0))), std::invalid_argument);
}

TASK_TEST(Branches, StopWhenOneThrows) {
  std::string log;
  const std::string error =
      co_await error_of(when_all(mourned(log, 'a', after(9, 0)), failing_after(1)));
  EXPECT_EQ(error + log, "brokena");
  EXPECT_EQ(now().ticks, 1);
}

TASK_TEST(Mutexes, ServeInOrderAndSkipTheCancelled) {
  Mutex mutex;
  std::string log;
  const auto enter = [&](char name) -> Task<> {
    const Lock lock = co_await mutex.scoped_lock();
    log += name;
  };
  co_await mutex.lock();
  const TaskHandle<> first = spawn("a", enter('a'));
  spawn("b", enter('b'));
  spawn("c", enter('c'));
  co_await sleep_for(1);
  mutex.unlock();
  first.cancel();  // It has been handed the mutex, and must pass it on.
  EXPECT_FALSE(mutex.try_lock());
  co_await sleep_for(1);
  EXPECT_EQ(log, "bc");
}

TASK_TEST(Conditions, LoseNoticesThatNoneAwaitsAndPassOnTheRest) {
  Mutex mutex;
  ConditionVariable condition;
  std::string log;
  const auto listen = [&](char name) -> Task<> {
    Lock lock = co_await mutex.scoped_lock();
    const bool notified = co_await condition.wait_for(lock, 10);
    log += notified && lock.owns_lock() ? name : '-';
  };
  condition.notify_one();
  const TaskHandle<> first = spawn("a", listen('a'));
  spawn("b", listen('b'));
  spawn("c", listen('c'));
  co_await sleep_for(1);
  condition.notify_one();
  first.cancel();
  co_await sleep_for(20);
  EXPECT_EQ(log, "b-");
}

TASK_TEST(Flags, ReleaseThoseWhoWaitedEvenIfResetAtOnce) {
  EventFlag flag;
  const TaskHandle<> waiter = spawn("waiter", flag.wait());
  co_await sleep_for(1);
  flag.set();
  flag.reset();
  co_await waiter.join();
  const bool passed = co_await timeout(1, flag.wait());
  EXPECT_FALSE(passed);
}

TASK_TEST(Channels, HoldSendersBackAndDrainAfterClosing) {
  Channel<std::unique_ptr<int>> channel("boxes", 1);
  co_await channel.send(std::make_unique<int>(1));
  EXPECT_FALSE(channel.try_send(nullptr));
  const auto blocked = spawn("sender", error_of(channel.send(nullptr)));
  co_await sleep_for(1);
  channel.close();
  const std::string error = co_await blocked.join();
  const auto kept = co_await channel.receive();
  const auto nothing = co_await channel.receive();
  EXPECT_EQ(error, "channel boxes is closed");
  EXPECT_EQ(*kept.value(), 1);
  EXPECT_FALSE(nothing.has_value());
  EXPECT_THROW(Channel<int>("none", 0), std::invalid_argument);
  EXPECT_THROW(Channel<int>(3), std::invalid_argument);
}

// Depth and length must cost no machine stack.

constexpr int deep = 100'000;

Task<int> one() { co_return 1; }

Task<int> descend(int levels, std::string& log, Ticks nap) {
  const Epitaph epitaph(log, levels == 0 ? 'i' : 'o');
  if (levels == 0) co_return co_await after(nap, 0);
  co_return 1 + co_await descend(levels - 1, log, nap);
}

Task<> branch_down(int levels) {
  if (levels == 0) {
    co_await sleep_for(longest);
  } else {
    co_await when_all(branch_down(levels - 1));
  }
}

Task<int> wrapped(Task<int> inner) { co_return co_await inner; }

TEST(Depth, AMillionAwaitsInALoop) {
  int sum = 0;
  const auto main = [&sum]() -> Task<> {
    for (int i = 0; i < 1'000'000; ++i) sum += co_await one();
    for (int i = 0; i < 1'000'000; ++i) co_await yield();
  };
  EXPECT_EQ(verdict_of({.main = main, .max_steps = 2'000'000}), "");
  EXPECT_EQ(sum, 1'000'000);
}

TASK_TEST(Depth, NestedAwaitsComplete) {
  std::string log;
  const int levels = co_await descend(deep, log, 1);
  EXPECT_EQ(levels, deep);
}

TASK_TEST(Depth, NestedAwaitsAreCancelledInnermostFirst) {
  std::string log;
  const TaskHandle<int> diver = spawn("diver", descend(deep, log, longest));
  co_await sleep_for(1);
  diver.cancel();
  co_await timeout(1, descend(deep, log, longest));
  const std::string once = 'i' + std::string(deep, 'o');
  EXPECT_TRUE(log == once + once);
}

TEST(Depth, NestedAwaitsAreDestroyedWithTheirRun) {
  std::string log;
  const auto main = [&log]() -> Task<> { co_await descend(deep, log, longest); };
  EXPECT_THAT(verdict_of({main}), HasSubstr("never-ends"));
  EXPECT_EQ(log.size(), deep + 1);
}

TEST(Depth, NestedBranchesAreCancelled) {
  const auto main = []() -> Task<> { co_await timeout(1, branch_down(deep)); };
  EXPECT_EQ(verdict_of({.main = main, .max_steps = std::uint64_t{4} * deep}), "");
}

TEST(Depth, AChainThatNeverStartedIsDestroyed) {
  auto token = std::make_shared<int>();
  const std::weak_ptr<int> watch = token;
  const auto holder = [](std::shared_ptr<int> held) -> Task<int> { co_return *held; };
  Task<int> chain = holder(std::move(token));
  for (int i = 0; i < deep; ++i) chain = wrapped(std::move(chain));
  EXPECT_FALSE(watch.expired());
  chain = one();
  EXPECT_TRUE(watch.expired());
}

}  // namespace
}  // namespace simcheck::detail::tasks::trials
