// Correct uses of the C++ library, with the results that the standard gives them. None may fail,
// and since the data that they guard is plain, none may seem to race.

#include <atomic>
#include <barrier>
#include <cassert>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <future>
#include <latch>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <semaphore>
#include <shared_mutex>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <simcheck/threads.hpp>

namespace {

using namespace std::chrono_literals;
using std::jthread;

template <class Function>
void twice(const Function& function) {
  const jthread first(function);
  const jthread second(function);
}

SIMCHECK_THREADS("mutexes", [] {
  std::recursive_mutex recursive;
  std::timed_mutex timed;
  std::shared_timed_mutex shared;
  int count = 0;
  int guarded = 0;
  twice([&] {
    {
      const std::scoped_lock outer(recursive, timed);
      const std::scoped_lock inner(recursive);
      ++count;
    }
    if (timed.try_lock_for(1ms)) timed.unlock();
    {
      const std::unique_lock writing(shared);
      ++guarded;
    }
    const std::shared_lock reading(shared);
    assert(guarded > 0);
  });
  assert(count == 2);
});

SIMCHECK_THREADS("conditions", [] {
  std::mutex mutex;
  std::condition_variable_any changed;
  bool stopped = false;
  {
    const jthread waiter([&](const std::stop_token& token) {
      std::unique_lock lock(mutex);
      stopped = !changed.wait(lock, token, [] { return false; });
    });
  }
  assert(stopped);
});

SIMCHECK_THREADS("virtual-time", [] {
  const auto start = std::chrono::steady_clock::now();
  std::mutex mutex;
  std::condition_variable never;
  std::unique_lock lock(mutex);
  assert(!never.wait_for(lock, 1h, [] { return false; }));
  std::this_thread::sleep_until(std::chrono::system_clock::now() + 24h);
  while (std::chrono::steady_clock::now() < start + 25h + 1s) continue;
  assert(std::chrono::steady_clock::now() < start + 25h + 2s);
});

SIMCHECK_THREADS("once", [] {
  static int attempts = 0;
  static int built = 0;
  std::once_flag flag;
  twice([&] {
    try {
      std::call_once(flag, [] {
        if (++attempts == 1) throw std::runtime_error("the first attempt fails");
      });
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): another thread retries.
    }
    static const std::string text = (std::this_thread::yield(), std::string(40 + built++, 'x'));
    assert(text.size() == 40);
  });
  assert(attempts == 2 && built == 1);
});

SIMCHECK_THREADS("thread-locals", [] {
  static std::atomic<int> destroyed = 0;
  struct Counter {
    ~Counter() { ++destroyed; }
    int value = 5;
  };
  twice([] {
    thread_local Counter counter;
    const int mine = static_cast<int>(std::hash<std::thread::id>()(std::this_thread::get_id()));
    errno = mine;
    try {
      throw int{mine};
    } catch (int) {
      ++counter.value;
      std::this_thread::yield();
      try {
        throw;
      } catch (int thrown) {
        assert(thrown == mine && errno == mine && counter.value == 6);
      }
    }
  });
  assert(destroyed == 2);
});

SIMCHECK_THREADS("futures", [] {
  std::promise<std::string> promise;
  std::shared_future<std::string> text = promise.get_future();
  std::future<std::size_t> size =
      std::async(std::launch::async, [text] { return text.get().size(); });
  assert(size.wait_for(1h) == std::future_status::timeout);
  promise.set_value("a text that is too long for a short string");
  assert(size.wait_for(1h) == std::future_status::ready && size.get() == 42);
  try {
    std::async(std::launch::async, [] { throw std::out_of_range("too far"); }).get();
    assert(false);
  } catch (const std::out_of_range& error) {
    assert(std::string(error.what()) == "too far");
  }
});

SIMCHECK_THREADS("atomics", [] {
  int by_fence = 0;
  int by_wait = 0;
  std::atomic<bool> fenced = false;
  std::atomic<int> notified = 0;
  std::atomic<int> sum = 0;
  const jthread writer([&] {
    by_fence = 1;
    std::atomic_thread_fence(std::memory_order_release);
    fenced.store(true, std::memory_order_relaxed);
    by_wait = 1;
    notified = 1;
    notified.notify_one();
  });
  while (!fenced.load(std::memory_order_relaxed)) continue;
  std::atomic_thread_fence(std::memory_order_acquire);
  assert(by_fence == 1);
  notified.wait(0);
  assert(by_wait == 1);
  twice([&] {
    for (int old = sum; !sum.compare_exchange_weak(old, old + 1);) continue;
  });
  assert(sum == 2);
});

SIMCHECK_THREADS("latch-and-barrier", [] {
  std::latch started(2);
  int phases = 0;
  std::barrier meeting(2, [&]() noexcept { ++phases; });
  std::binary_semaphore none(0);
  twice([&] {
    started.arrive_and_wait();
    meeting.arrive_and_wait();
    assert(phases == 1);
    meeting.arrive_and_wait();
  });
  assert(phases == 2 && !none.try_acquire_for(1ms));
});

SIMCHECK_THREADS("shared-pointers", [] {
  std::atomic<std::shared_ptr<std::string>> latest = std::make_shared<std::string>("first");
  twice([&] {
    const std::shared_ptr<std::string> seen = latest.load();
    latest.store(std::make_shared<std::string>(*seen + " and more"));
  });
  assert(latest.load()->starts_with("first and more"));
});

SIMCHECK_THREADS("spin-lock", [] {
  std::atomic_flag held;
  int count = 0;
  twice([&] {
    while (held.test_and_set(std::memory_order_acquire)) continue;
    std::this_thread::sleep_for(10s);
    ++count;
    held.clear(std::memory_order_release);
  });
  assert(count == 2);
});

SIMCHECK_THREADS("polling", [] {
  std::mutex mutex;
  bool done = false;
  const jthread worker([&] {
    std::this_thread::sleep_for(50ms);
    const std::scoped_lock lock(mutex);
    done = true;
  });
  twice([&] {
    while (true) {
      const std::scoped_lock lock(mutex);
      if (done) return;
    }
  });
});

std::map<int, std::string> made_at_start_up = {{1, "a text that is too long for a short string"}};

SIMCHECK_THREADS("fresh-globals", [] {
  assert(made_at_start_up.size() == 1 && made_at_start_up[1].size() == 42);
  made_at_start_up.erase(1);
  const jthread writer([] { made_at_start_up[2] = (std::ostringstream() << 2.5).str(); });
  // The first value of glibc's generator, which a new process always gives.
  assert(std::rand() == 1804289383);
  simcheck::Step::current().output("entropy", std::random_device()());
});

SIMCHECK_THREADS("properties-on-any-thread", [] {
  std::atomic<int> first = 0;
  twice([&] {
    simcheck::Step& step = simcheck::Step::current();
    step.sometimes("chose-3", step.integer("number", 0, 3) == 3);
    step.count("threads");
    step.log("a line that is too long for a short string: {}", ++first);
  });
});

}  // namespace
