#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

namespace simcheck::detail::base {

/// How many cores this process may run on, which `taskset` or a container may make fewer than the
/// machine has. It is at least 1.
unsigned available_cores();

/// A fixed number of threads that all run one job, and then all run the next.
///
/// The thread that calls `run` takes part as thread 0. The others start with the first job, so a
/// pool of size 1, or one that is never used, starts no thread.
class ThreadPool {
 public:
  using Job = std::function<void(std::size_t thread)>;

  /// `size` counts the calling thread, and must be at least 1.
  explicit ThreadPool(std::size_t size);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  /// Calls `job` once on each thread, all at the same time, and returns when every call has. If any
  /// call throws, the first exception is thrown again here.
  void run(const Job& job);

  /// Set once a call of the current job has thrown. A job whose threads wait for each other must
  /// watch it, or they would wait for ever.
  [[nodiscard]] const std::atomic<bool>& failed() const { return failed_; }

  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  void serve(std::size_t thread);
  void attempt(std::size_t thread);

  std::size_t size_;
  std::vector<std::thread> threads_;
  const Job* job_ = nullptr;  // Null between jobs. A thread that is woken to find it so returns.
  std::atomic<std::uint32_t> jobs_given_ = 0;
  std::atomic<std::uint32_t> still_working_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr first_error_;
};

}  // namespace simcheck::detail::base
