#include <gtest/gtest.h>

#include <cstdlib>
#include <functional>
#include <new>

#include <simcheck/queue.hpp>

namespace {

std::optional<std::size_t> allocations_before_failure;

void* allocate_or_null(std::size_t bytes) {
  if (allocations_before_failure && (*allocations_before_failure)-- == 0) {
    allocations_before_failure.reset();
    return nullptr;
  }
  return std::malloc(bytes + (bytes == 0 ? 1 : 0));
}

}  // namespace

// Replaced for this program, so that no allocation anywhere in a call escapes the tests. Were they
// inlined, g++ would see `new` paired with `free`.
[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return allocate_or_null(bytes);
}
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  if (void* memory = allocate_or_null(bytes)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  std::free(memory);
}

namespace simcheck::detail::simlab {
namespace {

/// Jobs that are submitted in mid-run, faster than they are served.
JobQueue queue_after(JobId jobs) {
  JobQueue queue({7, 1, 4});
  for (JobId id = 1; id <= jobs; ++id) {
    queue.schedule(queue.clock() + (id % 3), id);
    queue.step();
  }
  return queue;
}

/// Fails the call's first allocation, then its second, until it makes no more. Each attempt has a
/// queue of its own, since a failed one may leave spare capacity. Returns how many failed.
std::size_t fail_each_allocation(JobId jobs, const std::function<void(JobQueue&)>& call) {
  JobQueue undisturbed = queue_after(jobs);
  const Snapshot before = undisturbed.snapshot();
  call(undisturbed);
  for (std::size_t failures = 0;; ++failures) {
    JobQueue queue = queue_after(jobs);
    allocations_before_failure = failures;
    try {
      call(queue);
      allocations_before_failure.reset();
      return failures;
    } catch (const std::bad_alloc&) {
      EXPECT_TRUE(queue.snapshot() == before) << "allocation " << failures;
      call(queue);
      EXPECT_TRUE(queue.snapshot() == undisturbed.snapshot()) << "allocation " << failures;
    }
  }
}

TEST(JobQueue, AFailedAllocationChangesNothing) {
  const Snapshot other = queue_after(9).snapshot();
  const auto submit = [](JobQueue& queue) { queue.schedule(queue.clock(), 1000); };
  const auto restore = [&other](JobQueue& queue) { queue.restore(other); };
  const auto run_to_the_end = [](JobQueue& queue) {
    while (queue.pending_events() > 0) queue.step();
  };
  EXPECT_EQ(fail_each_allocation(0, submit), 3U);
  for (JobId jobs = 0; jobs <= 40; ++jobs) {
    EXPECT_GE(fail_each_allocation(jobs, submit), 1U);
    EXPECT_GE(fail_each_allocation(jobs, restore), 3U);
    EXPECT_EQ(fail_each_allocation(jobs, run_to_the_end), 0U);
  }
}

TEST(JobQueue, ARefusedCallChangesNothing) {
  JobQueue queue({1, 2, 2});
  queue.schedule(last_tick - 2, 1);
  queue.schedule(last_tick - 2, 2);
  queue.step();
  queue.step();
  const Snapshot before = queue.snapshot();
  Snapshot damaged = before;
  damaged.clock = last_tick + 1;

  const std::function<void()> calls[] = {
      [&] { queue.schedule(last_tick - 3, 3); }, [&] { queue.schedule(last_tick + 1, 3); },
      [&] { queue.schedule(last_tick, 0); },     [&] { queue.schedule(last_tick, 2); },
      [&] { queue.restore(damaged); },           [&] { queue.step(); }};
  for (const auto& call : calls) {
    EXPECT_THROW(call(), InputError);
    EXPECT_TRUE(queue.snapshot() == before);
  }
  EXPECT_THROW(JobQueue({1, 3, 2}), InputError);
}

TEST(JobQueue, DrawsTheStandardsTenThousandthNumber) {
  std::uint32_t rng = starting_rng(1);
  for (int draw = 0; draw < 10'000; ++draw) draw_duration(rng, {});
  EXPECT_EQ(rng, 399'268'537U);  // What [rand.predef] requires of std::minstd_rand.
}

}  // namespace
}  // namespace simcheck::detail::simlab
