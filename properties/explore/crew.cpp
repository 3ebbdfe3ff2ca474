#include <chrono>
#include <utility>

#include <simcheck/properties/explore/crew.hpp>

namespace simcheck::detail::explore {
namespace {

/// Most waits are shorter than a sleep and a wake-up would be.
void await_change(const std::atomic<std::uint32_t>& counter, std::uint32_t old) {
  const auto patience = std::chrono::steady_clock::now() + std::chrono::microseconds(300);
  while (counter.load() == old && std::chrono::steady_clock::now() < patience) {
    std::this_thread::yield();
  }
  counter.wait(old);
}

}  // namespace

Crew::~Crew() {
  job_ = nullptr;
  ++jobs_given_;
  jobs_given_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Crew::run(const Job& job) {
  while (threads_.size() + 1 < errors_.size()) {
    threads_.emplace_back(&Crew::serve, this, threads_.size() + 1);
  }
  job_ = &job;
  still_working_ = static_cast<std::uint32_t>(threads_.size());
  ++jobs_given_;
  jobs_given_.notify_all();
  attempt(0);
  while (const std::uint32_t working = still_working_.load()) await_change(still_working_, working);

  std::exception_ptr first;
  for (std::exception_ptr& error : errors_) {
    if (const std::exception_ptr thrown = std::exchange(error, nullptr); !first) first = thrown;
  }
  if (first) std::rethrow_exception(first);
}

void Crew::serve(std::size_t member) {
  for (std::uint32_t done = 0;; ++done) {
    await_change(jobs_given_, done);
    if (job_ == nullptr) return;
    attempt(member);
    if (--still_working_ == 0) still_working_.notify_one();
  }
}

void Crew::attempt(std::size_t member) {
  try {
    (*job_)(member);
  } catch (...) {
    errors_[member] = std::current_exception();
  }
}

}  // namespace simcheck::detail::explore
