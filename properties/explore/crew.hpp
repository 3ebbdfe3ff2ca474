#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

namespace simcheck::detail::explore {

/// Threads that do one short job after another together. The caller is member 0.
class Crew {
 public:
  using Job = std::function<void(std::size_t member)>;

  explicit Crew(std::size_t size) { errors_.resize(size); }
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  /// Returns when every member has done the job, and throws what any of them threw. The threads
  /// start with the first job, so a small search has none.
  void run(const Job& job);

 private:
  void serve(std::size_t member);
  void attempt(std::size_t member);

  const Job* job_ = nullptr;  // Null sends the threads home.
  std::vector<std::exception_ptr> errors_;
  std::vector<std::thread> threads_;
  std::atomic<std::uint32_t> jobs_given_ = 0;
  std::atomic<std::uint32_t> still_working_ = 0;
};

}  // namespace simcheck::detail::explore
