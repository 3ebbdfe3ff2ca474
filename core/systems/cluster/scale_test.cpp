#include <gtest/gtest.h>

#include <cstdlib>
#include <new>

#include <simcheck/core/systems/cluster/cluster.hpp>

namespace {

std::size_t bytes_allocated = 0;

}  // namespace

// Out of line, or g++ sees `free` paired with `new`.
[[gnu::noinline]] void* operator new(std::size_t size) {
  bytes_allocated += size;
  if (void* memory = std::malloc(size == 0 ? 1 : size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(size == 0 ? 1 : size);
}
[[gnu::noinline]] void* operator new(std::size_t size, std::align_val_t alignment) {
  bytes_allocated += size;
  void* memory = nullptr;
  if (posix_memalign(&memory, static_cast<std::size_t>(alignment), size) == 0) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/,
                                       std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

namespace simcheck::detail::cluster {
namespace {

/// Each node passes a token to any other, and keeps a timer going.
struct Relay {
  using Message = int;

  struct Node {
    static void on_start(Context<Relay>& context) { on_message(context, context.self(), 0); }
    static void on_timer(Context<Relay>& context, Word name) { context.set_timer(name, 5, 15); }
    static void on_message(Context<Relay>& context, NodeId /*from*/, int hops) {
      const auto next =
          static_cast<std::uint32_t>(context.step().one_of("next", context.nodes().size()));
      context.send({next}, hops + 1);
      on_timer(context, "idle");
    }
  };
};

/// The bytes that a cluster allocates to warm up, and in the steps after that.
std::pair<std::size_t, std::size_t> allocations(std::uint32_t nodes, Timing timing) {
  const ClusterPlan plan{
      .nodes = nodes, .timing = timing, .horizon = 1'000'000, .network = {.fifo = true}};
  model::Tally tally;
  Scheduler scheduler(1);
  model::StepContext context(tally);
  context.environment.scheduler = &scheduler;
  Step step(context);

  const std::size_t at_first = bytes_allocated;
  Cluster<Relay> cluster(plan);
  cluster.start(step);
  const auto take_steps = [&] {
    for (int i = 0; i < 20'000; ++i) cluster.apply(cluster.draw(scheduler).value(), step);
    return bytes_allocated;
  };
  const std::size_t when_warm = take_steps();
  return {when_warm - at_first, take_steps() - when_warm};
}

TEST(LargeCluster, TakesMemoryInProportionToItsNodesAndNoneOnceWarm) {
  for (const Timing timing : {Timing::asynchronous, Timing::bounded}) {
    const auto [for_few, later_for_few] = allocations(250, timing);
    const auto [for_many, later_for_many] = allocations(1000, timing);
    EXPECT_LT(for_many, for_few * 5);
    EXPECT_EQ(later_for_few, 0);
    EXPECT_EQ(later_for_many, 0);
  }
}

}  // namespace
}  // namespace simcheck::detail::cluster
