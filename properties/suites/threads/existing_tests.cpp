// GoogleTest tests that have joined the search by one call. Those named Wrong must fail.

#include <gtest/gtest.h>

#include <atomic>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include <simcheck/threads.hpp>

namespace {

class Right : public testing::Test {
 protected:
  std::mutex mutex;
  std::vector<std::string> lines = {"a line that is too long for a short string"};
};

TEST_F(Right, EachRunFindsTheFixtureAndTheLocalsAsTheyWere) {
  int calls = 0;
  simcheck::check_threads([&] {
    EXPECT_EQ(++calls, 1);
    const auto add = [&] {
      const std::scoped_lock lock(mutex);
      lines.push_back(lines.front());
    };
    std::thread other(add);
    add();
    other.join();
    EXPECT_EQ(lines.size(), 3);
  });
}

void expect_on_another_thread() {
  std::atomic<int> count = 0;
  const std::jthread reader([&] { EXPECT_NE(count.load(), 1); });
  ++count;
  ++count;
}

TEST(Wrong, AnExpectationFailsOnAnotherThread) {
  simcheck::check_threads(expect_on_another_thread);
}

SIMCHECK_THREADS("registered", expect_on_another_thread);

}  // namespace
