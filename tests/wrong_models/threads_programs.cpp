// Wrong programs of threads and of tasks. threads.sh says what each must be reported as.

#include <poll.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cassert>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <stdexcept>
#include <thread>

#include <simcheck/tasks.hpp>
#include <simcheck/threads.hpp>

namespace {

int recurse(int depth) { return depth < 0 ? 0 : recurse(depth + 1) + 1; }

SIMCHECK_THREADS("null-pointer", [] {
  int* volatile pointer = nullptr;
  std::jthread([&] { *pointer = 1; });
});
SIMCHECK_THREADS("stack-overflow", [] { std::jthread([] { recurse(0); }); });
SIMCHECK_THREADS("uncaught", [] { std::jthread([] { throw std::range_error("too far"); }); });
SIMCHECK_THREADS("unjoined", [] { std::thread([] {}); });
SIMCHECK_THREADS("exit-status", [] { std::jthread([] { std::exit(7); }); });
SIMCHECK_THREADS("heap-overflow", [] {
  const volatile std::size_t size = 5;
  (new char[size])[size] = 1;
});
SIMCHECK_THREADS("unheld-mutex", [] {
  std::mutex mutex;
  mutex.lock();
  std::jthread([&] { mutex.unlock(); });
});
SIMCHECK_THREADS("relock", [] {
  std::mutex mutex;
  mutex.lock();
  mutex.lock();
});
SIMCHECK_THREADS("endless-poll",
                 [] {
                   while (true) usleep(1000);
                 },
                 {.max_steps = 20});

SIMCHECK_THREADS("race-in-memset", [] {
  std::array<char, 1000> buffer = {};
  const volatile std::size_t size = buffer.size();
  const std::jthread clearer([&] { std::memset(buffer.data(), 0, size); });
  buffer[900] = 1;
});

bool raised = false;
SIMCHECK_THREADS("spin-on-plain-flag", [] {
  const std::jthread raiser([] { raised = true; });
  while (!raised) continue;
});

int balance = 0;
SIMCHECK_THREADS("racy-update", [] {
  {
    const std::jthread first([] { ++balance; });
    const std::jthread second([] { ++balance; });
  }
  assert(balance == 2);
});

SIMCHECK_THREADS("blocking-read", [] {
  std::array<int, 2> ends = {};
  char byte = 0;
  assert(pipe(ends.data()) == 0);
  assert(read(ends[0], &byte, 1) == 1);
});
SIMCHECK_THREADS("blocking-poll", [] {
  std::array<int, 2> ends = {};
  assert(pipe(ends.data()) == 0);
  pollfd reader = {ends[0], POLLIN, 0};
  assert(poll(&reader, 1, 10) == 1);
});

/// The waiter tests its condition with `if`, and not in a loop.
template <bool Standard>
struct IfWait {
  static constexpr bool standard_condition_variables = Standard;

  simcheck::Task<> waiter() {
    simcheck::Lock lock = co_await mutex.scoped_lock();
    if (!ready) co_await changed.wait(lock);
    simcheck::Step::current().always("ready-on-waking", ready);
  }
  simcheck::Task<> main() {
    simcheck::spawn("waiter", waiter());
    const simcheck::Lock lock = co_await mutex.scoped_lock();
    ready = true;
    changed.notify_one();
  }

  simcheck::Mutex mutex;
  simcheck::ConditionVariable changed;
  bool ready = false;
};
SIMCHECK_MODEL(simcheck::Tasks<IfWait<true>>, "tasks-spurious-wake");
SIMCHECK_MODEL(simcheck::Tasks<IfWait<false>>, "tasks-default-rules");

/// It works only if the task that waited first is the one that wakes.
struct Turns {
  static constexpr bool standard_condition_variables = true;

  simcheck::Task<> worker(int mine) {
    simcheck::Lock lock = co_await mutex.scoped_lock();
    arrived.release();
    while (turn != mine) co_await changed.wait(lock);
    ++turn;
    changed.notify_one();
  }
  simcheck::Task<> main() {
    for (int mine = 1; mine <= 2; ++mine) {
      simcheck::spawn(simcheck::Word("worker", mine), worker(mine));
      co_await arrived.acquire();
    }
    const simcheck::Lock lock = co_await mutex.scoped_lock();
    turn = 1;
    changed.notify_one();
  }

  simcheck::Mutex mutex;
  simcheck::ConditionVariable changed;
  simcheck::Semaphore arrived{0};
  int turn = 0;
};
SIMCHECK_MODEL(simcheck::Tasks<Turns>, "tasks-notify-any");

}  // namespace
