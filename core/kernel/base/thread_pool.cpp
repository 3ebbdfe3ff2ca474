#include <sched.h>

#include <chrono>
#include <utility>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/kernel/base/thread_pool.hpp>

namespace simcheck::detail::base {
namespace {

/// Returns once the counter no longer has its old value. It polls before it sleeps, because most
/// waits between two jobs are shorter than a sleep and a wake-up would be.
void await_change(const std::atomic<std::uint32_t>& counter, std::uint32_t old) {
  constexpr std::chrono::microseconds polling_time(300);  // A few times the cost of a wake-up.
  const auto deadline = std::chrono::steady_clock::now() + polling_time;
  while (counter.load() == old && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::yield();
  }
  counter.wait(old);
}

}  // namespace

unsigned available_cores() {
  cpu_set_t cores;
  const bool known = ::sched_getaffinity(0, sizeof cores, &cores) == 0;
  return known ? static_cast<unsigned>(CPU_COUNT(&cores)) : 1;
}

ThreadPool::ThreadPool(std::size_t size) : size_(size) { SIMCHECK_ASSERT(size >= 1); }

ThreadPool::~ThreadPool() {
  ++jobs_given_;
  jobs_given_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::run(const Job& job) {
  SIMCHECK_ASSERT(job_ == nullptr);
  while (threads_.size() + 1 < size_) {
    threads_.emplace_back(&ThreadPool::serve, this, threads_.size() + 1);
  }
  job_ = &job;
  failed_ = false;
  still_working_ = static_cast<std::uint32_t>(threads_.size());
  ++jobs_given_;
  jobs_given_.notify_all();
  attempt(0);
  while (const std::uint32_t working = still_working_.load()) await_change(still_working_, working);
  job_ = nullptr;
  if (first_error_) std::rethrow_exception(std::exchange(first_error_, nullptr));
}

void ThreadPool::serve(std::size_t thread) {
  for (std::uint32_t done = 0;; ++done) {
    await_change(jobs_given_, done);
    if (job_ == nullptr) return;
    attempt(thread);
    if (--still_working_ == 0) still_working_.notify_one();
  }
}

void ThreadPool::attempt(std::size_t thread) {
  try {
    (*job_)(thread);
  } catch (...) {
    if (!failed_.exchange(true)) first_error_ = std::current_exception();
  }
}

}  // namespace simcheck::detail::base
