// The classic bugs of threaded code. Each test NAME has one, and its twin NAME-fixed does not.

#include <array>
#include <atomic>
#include <cassert>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include <simcheck/threads.hpp>

#define TWINS(name, test)                     \
  SIMCHECK_THREADS(name, [] { test(true); }); \
  SIMCHECK_THREADS(name "-fixed", [] { test(false); })

namespace {

using namespace std::chrono_literals;
using Job = std::function<void()>;

void in_parallel(const std::vector<Job>& jobs) {
  std::vector<std::thread> threads;
  threads.reserve(jobs.size());
  for (const Job& job : jobs) threads.emplace_back(job);
  for (std::thread& thread : threads) thread.join();
}

void lost_update(bool bug) {
  std::atomic<int> count = 0;
  const Job add = [&] { bug ? count = count + 1 : ++count; };
  in_parallel({add, add});
  assert(count == 2);
}
TWINS("lost-update", lost_update);

void unguarded_counter(bool bug) {
  static int hits = 0;
  std::mutex mutex;
  const Job hit = [&] {
    std::unique_lock lock(mutex);
    if (bug) lock.unlock();
    ++hits;
  };
  in_parallel({hit, hit});
  assert(hits == 2);
}
TWINS("unguarded-counter", unguarded_counter);

void lock_order(bool bug) {
  std::mutex savings;
  std::mutex current;
  const auto transfer = [](std::mutex& from, std::mutex& to) {
    const std::lock_guard first(from);
    const std::lock_guard second(to);
  };
  in_parallel({[&] { transfer(savings, current); },
               [&] { bug ? transfer(current, savings) : transfer(savings, current); }});
}
TWINS("lock-order", lock_order);

/// The flag is set without the mutex, so the notification can fall between the test and the wait.
void lost_wakeup(bool bug) {
  std::mutex mutex;
  std::condition_variable changed;
  std::atomic<bool> ready = false;
  in_parallel({[&] {
                 std::unique_lock lock(mutex);
                 while (!ready) changed.wait(lock);
               },
               [&] {
                 std::unique_lock lock(mutex, std::defer_lock);
                 if (!bug) lock.lock();
                 ready = true;
                 changed.notify_one();
               }});
}
TWINS("lost-wakeup", lost_wakeup);

void wait_without_loop(bool bug) {
  std::mutex mutex;
  std::condition_variable changed;
  bool ready = false;
  in_parallel({[&] {
                 std::unique_lock lock(mutex);
                 if (!ready) changed.wait(lock);
                 while (!bug && !ready) changed.wait(lock);
                 assert(ready);
               },
               [&] {
                 const std::lock_guard lock(mutex);
                 ready = true;
                 changed.notify_one();
               }});
}
TWINS("wait-without-loop", wait_without_loop);

/// Threads wait on one condition variable for different things, and only one of them is woken.
void wrong_waiter(bool bug) {
  std::mutex mutex;
  std::condition_variable changed;
  int turn = 0;
  const auto player = [&](int mine) -> Job {
    return [&, mine] {
      std::unique_lock lock(mutex);
      changed.wait(lock, [&] { return turn == mine; });
      ++turn;
      bug ? changed.notify_one() : changed.notify_all();
    };
  };
  in_parallel({player(0), player(1), player(2)});
}
TWINS("wrong-waiter", wrong_waiter);

/// Double-checked locking, with a relaxed store where a release is needed.
void double_checked(bool bug) {
  std::mutex mutex;
  std::atomic<int*> instance = nullptr;
  int storage = 0;
  const Job use = [&] {
    if (instance.load(std::memory_order_acquire) == nullptr) {
      const std::lock_guard lock(mutex);
      if (instance.load(std::memory_order_relaxed) == nullptr) {
        storage = 42;
        instance.store(&storage, bug ? std::memory_order_relaxed : std::memory_order_release);
      }
    }
    assert(*instance.load(std::memory_order_relaxed) == 42);
  };
  in_parallel({use, use});
}
TWINS("double-checked", double_checked);

/// A reference count is decremented and then read again, so two owners can both see zero.
void reference_count(bool bug) {
  std::atomic<int> owners = 2;
  int* const shared = new int(7);
  const Job drop = [&] {
    const int left = --owners;
    if ((bug ? owners.load() : left) == 0) delete shared;
  };
  in_parallel({drop, drop});
}
TWINS("reference-count", reference_count);

/// A request is freed once it is marked as done, but the worker still has a lock within it to undo.
void freed_too_soon(bool bug) {
  struct Request {
    std::mutex mutex;
    std::atomic<bool> done = false;
  };
  auto* const request = new Request;
  in_parallel({[&] {
                 const std::lock_guard lock(request->mutex);
                 request->done = true;
               },
               [&] {
                 while (!request->done) std::this_thread::yield();
                 if (!bug) const std::lock_guard wait_for_worker(request->mutex);
                 delete request;
               }});
}
TWINS("freed-too-soon", freed_too_soon);

void sleep_as_ordering(bool bug) {
  std::atomic<bool> loaded = false;
  std::thread loader([&] { loaded = true; });
  std::this_thread::sleep_for(100ms);
  if (!bug) loader.join();
  assert(loaded);
  if (bug) loader.join();
}
TWINS("sleep-as-ordering", sleep_as_ordering);

void weak_swap_without_loop(bool bug) {
  std::atomic<int> leader = 0;
  const auto candidate = [&](int id) -> Job {
    return [&, id] {
      int none = 0;
      bug ? leader.compare_exchange_weak(none, id) : leader.compare_exchange_strong(none, id);
      assert(leader != 0);
    };
  };
  in_parallel({candidate(1), candidate(2)});
}
TWINS("weak-swap-without-loop", weak_swap_without_loop);

/// Each thread raises its flag and spins until the other's is down. Peterson's turn breaks the tie.
void livelock(bool bug) {
  std::array<std::atomic<bool>, 2> wants = {};
  std::atomic<int> turn = 0;
  int inside = 0;
  const auto contender = [&](int me) -> Job {
    return [&, me] {
      wants[me] = true;
      turn = 1 - me;
      while (wants[1 - me] && (bug || turn != me)) continue;
      ++inside;
      wants[me] = false;
    };
  };
  in_parallel({contender(0), contender(1)});
  assert(inside == 2);
}
TWINS("livelock", livelock);

/// The deque of Chase and Lev. The owner and a thief must settle the last job by a swap.
class WorkStealingQueue {
 public:
  explicit WorkStealingQueue(bool bug) : bug_(bug) {}

  void push(int job) {
    jobs_[bottom_] = job;
    ++bottom_;
  }

  std::optional<int> pop() {
    const int bottom = --bottom_;
    int top = top_;
    if (top < bottom || (bug_ && top == bottom)) return jobs_[bottom];
    const bool won = top == bottom && top_.compare_exchange_strong(top, top + 1);
    bottom_ = bottom + 1;
    return won ? std::optional<int>(jobs_[bottom]) : std::nullopt;
  }

  std::optional<int> steal() {
    int top = top_;
    if (top >= bottom_) return std::nullopt;
    const int job = jobs_[top];
    return top_.compare_exchange_strong(top, top + 1) ? std::optional(job) : std::nullopt;
  }

 private:
  bool bug_;
  std::array<std::atomic<int>, 4> jobs_ = {};
  std::atomic<int> top_ = 0;
  std::atomic<int> bottom_ = 0;
};

void work_stealing(bool bug) {
  WorkStealingQueue queue(bug);
  std::array<std::atomic<int>, 3> times_done = {};
  const Job owner = [&] {
    for (int job = 0; job < 3; ++job) queue.push(job);
    while (const std::optional<int> job = queue.pop()) ++times_done[*job];
  };
  const Job thief = [&] {
    if (const std::optional<int> job = queue.steal()) ++times_done[*job];
  };
  in_parallel({owner, thief, thief});
  for (const std::atomic<int>& times : times_done) assert(times == 1);
}
TWINS("work-stealing", work_stealing);

/// Treiber's stack of free slots. Without a version beside the head, a swap succeeds although the
/// head has been popped and pushed again since its successor was read.
class FreeList {
 public:
  static constexpr int slots = 3;

  explicit FreeList(bool bug) : version_step_(bug ? 0 : slots + 1) {}

  int pop() {
    for (int head = head_;;) {
      const int slot = slot_of(head);
      if (head_.compare_exchange_strong(head, replaced(head, next_[slot]))) return slot;
    }
  }

  void push(int slot) {
    for (int head = head_;;) {
      next_[slot] = slot_of(head);
      if (head_.compare_exchange_strong(head, replaced(head, slot))) return;
    }
  }

 private:
  static int slot_of(int head) { return head % (slots + 1); }
  [[nodiscard]] int replaced(int head, int slot) const {
    return head - slot_of(head) + version_step_ + slot;
  }

  int version_step_;
  std::atomic<int> head_ = 0;
  std::array<std::atomic<int>, slots + 1> next_ = {1, 2, slots, slots};
};

void aba(bool bug) {
  FreeList free_slots(bug);
  std::array<std::atomic<bool>, FreeList::slots + 1> taken = {};
  const auto take = [&] {
    const int slot = free_slots.pop();
    assert(!taken[slot].exchange(true));
    return slot;
  };
  in_parallel({take, [&] {
                 const int first = take();
                 take();
                 taken[first] = false;
                 free_slots.push(first);
               }});
  take();
}
TWINS("aba", aba);

/// Ninety-nine threads each make the same two stores. Only the first of them can be seen half done.
void two_stores(bool bug) {
  std::atomic<bool> ready = false;
  std::atomic<int> value = 0;
  std::vector<Job> jobs(99, [&] {
    if (bug) ready = true;
    value = 1;
    if (!bug) ready = true;
  });
  jobs.emplace_back([&] { assert(!ready || value == 1); });
  in_parallel(jobs);
}
TWINS("two-stores", two_stores);

}  // namespace
