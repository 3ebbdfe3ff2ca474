#include <gtest/gtest.h>

#include <latch>
#include <stdexcept>
#include <thread>
#include <vector>

#include <simcheck/core/kernel/base/thread_pool.hpp>

namespace simcheck::detail::base {
namespace {

TEST(ThreadPool, RunsEachJobOnAllItsThreadsAtOnce) {
  ThreadPool pool(3);
  std::vector<int> jobs_done(3);
  for (int job = 0; job < 20; ++job) {
    std::latch together(3);
    pool.run([&](std::size_t thread) {
      together.arrive_and_wait();
      ++jobs_done[thread];
    });
  }
  EXPECT_EQ(jobs_done, std::vector<int>(3, 20));
}

TEST(ThreadPool, PassesOnAnExceptionAndCanBeUsedAgain) {
  ThreadPool pool(2);
  const auto one_throws = [&pool](std::size_t thread) {
    if (thread == 1) throw std::runtime_error("broken");
    while (!pool.failed()) std::this_thread::yield();
  };
  EXPECT_THROW(pool.run(one_throws), std::runtime_error);
  pool.run([&pool](std::size_t /*thread*/) { EXPECT_FALSE(pool.failed()); });
}

}  // namespace
}  // namespace simcheck::detail::base
