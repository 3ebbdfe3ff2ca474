// The public names of tasks.hpp and task_nodes.hpp in 1.0.

#include <simcheck/gtest.hpp>
#include <simcheck/task_nodes.hpp>
#include <simcheck/tasks.hpp>

namespace v1_tasks {

using namespace simcheck;

struct Kitchen {
  Mutex stove{"stove"};
  ConditionVariable hot{"hot"};
  Semaphore pans{"pans", 1};
  EventFlag open{"open"};
  Channel<int> orders{"orders", 1};
  SharedVariable<int> served{"served", 0};

  static constexpr bool marks_shared_state = false;
  static void declare(Check& check) { check.declare(PropertyKind::always, "all-served"); }
  [[nodiscard]] static Timing timing() { return Timing::bounded; }
  [[nodiscard]] static std::uint64_t max_steps() { return 200; }
  void finish(Check& check) const { check.equal("all-served", 5, served.peek()); }

  Task<int> cook() {
    co_await open.wait();
    while (const std::optional<int> order = co_await orders.receive()) {
      co_await pans.acquire();
      served.edit() += *order;
      pans.release();
    }
    co_return served.get();
  }

  Task<> lock_up() {
    co_await stove.lock();
    EXPECT_FALSE(stove.try_lock());
    stove.unlock();
    Lock lock = co_await stove.scoped_lock();
    co_await hot.wait_for(lock, 1);
    spawn("heat", heat());
    co_await hot.wait(lock);
    lock.unlock();
    co_await lock.lock();
    EXPECT_TRUE(lock.owns_lock());
  }

  Task<> heat() {
    const Lock lock = co_await stove.scoped_lock();
    hot.notify_one();
    hot.notify_all();
  }

  Task<> main() {
    served.set(0);
    TaskHandle<int> chef = spawn("chef", cook());
    EXPECT_TRUE(pans.try_acquire() && !open.is_set() && !orders.try_receive());
    pans.release();
    open.reset();
    open.set();
    EXPECT_TRUE(orders.try_send(2) && orders.size() == 1);
    co_await orders.send(3);
    orders.close();
    const int total = co_await chef.join();
    EXPECT_TRUE(total == 5 && chef.done());
    EXPECT_THROW(co_await orders.send(1), ChannelClosed);

    auto sleeper = spawn("sleeper", sleep_for(100));
    sleeper.cancel();
    EXPECT_THROW(co_await sleeper.join(), Cancelled);
    const bool in_time = co_await timeout(2, sleep_for(9));
    const auto first = co_await when_any(sleep_for(9), sleep_for(1));
    EXPECT_TRUE(!in_time && first.index() == 1 && now() == Instant{3});
    co_await when_all(yield(), lock_up());
  }
};
SIMCHECK_TEST(Tasks<Kitchen>, "v1-kitchen");

struct Ping {};
struct Pong {};

struct Echo {
  using Message = std::variant<Ping, Pong>;
  using Node = TaskNode<Echo>;
  struct Plan : ClusterPlan {
    Plan() { nodes = 2; }
  };

  static Task<> main(Node& node) {
    if (node.context().self() == NodeId{0}) {
      const std::optional<Pong> pong = co_await node.request<Pong>(NodeId{1}, Ping{}, 100);
      node.context().step().sometimes("answered", pong.has_value());
      co_return;
    }
    const Envelope<Ping> ping = co_await node.receive<Ping>();
    co_await node.store("log", "a");
    co_await node.append("log", "b");
    co_await node.sync("log");
    const auto text = co_await node.read("log");
    const auto size = co_await node.with_disk([](DiskIo& io) { return io.size("log"); });
    EXPECT_EQ(text.value.size(), size.value);
    node.context().send(ping.from, Pong{});
  }
};
SIMCHECK_TEST(Cluster<Echo>, "v1-echo");

}  // namespace v1_tasks
