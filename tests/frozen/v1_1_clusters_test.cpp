// The public names that cluster.hpp and task_nodes.hpp gained in 1.1.

#include <simcheck/cluster.hpp>
#include <simcheck/gtest.hpp>
#include <simcheck/task_nodes.hpp>

namespace v1_1_clusters {

using namespace simcheck;

struct Journal {
  using Message = int;
  using DurableState = std::uint32_t;  // Counts the node's starts.
  using Node = TaskNode<Journal>;

  std::uint32_t crashes = 0;
  std::vector<std::string> read;

  Task<> main(Node& node) {
    const Context<Journal>& context = node.context();
    EXPECT_EQ(context.store(context.load().value_or(0) + 1), DiskStatus::ok);
    const std::vector<DiskRequest> requests = {
        DiskRequest::store("a", "1"),    DiskRequest::append("a", "23"),
        DiskRequest::write("a", 0, "0"), DiskRequest::truncate("a", 2),
        DiskRequest::sync("a"),          DiskRequest::rename("a", "b"),
        DiskRequest::sync_directory(),   DiskRequest::read("b"),
        DiskRequest::read("b", 1, 1),    DiskRequest::remove("b")};
    for (const DiskRequest& request : requests) {
      const DiskCompletion completion = co_await node.submit(request, 2, 3);
      EXPECT_EQ(completion.status, DiskStatus::ok);
      if (request.kind == DiskRequest::Kind::read) read.push_back(completion.value);
    }
    // A request outlives a task's wish for it.
    EXPECT_FALSE(co_await timeout(1, node.submit(DiskRequest::store("late", "x"), 5, 5)));
    EXPECT_TRUE(co_await node.submit(DiskRequest::read("late"), 9, 9));
    context.submit("unawaited", DiskRequest::remove("late"));
  }

  void watch_crash(const Cluster<Journal>& cluster, NodeId id, Step& step) {
    step.equal("starts-are-counted", ++crashes, *cluster.durable(id));
  }

  [[nodiscard]] bool within_search_bounds(const Cluster<Journal>& /*cluster*/) const {
    return crashes < 2;
  }
};

TEST(Version1Point1, DurableStateAndSlowDisks) {
  ScriptedCluster<Journal> cluster({.nodes = 1});
  EXPECT_EQ(cluster.run_until_idle(100), RunEnd::drained) << cluster.trace();
  EXPECT_EQ(cluster->system().read, (std::vector<std::string>{"02", "2"}));
  EXPECT_EQ(cluster.count("disk-requests-completed"), 13U);
  for (const Fault fault : {Fault::crash, Fault::restart, Fault::kill}) {
    EXPECT_TRUE(cluster->within_search_bounds());
    cluster.inject(fault, {NodeId{0}});
  }
  EXPECT_FALSE(cluster->within_search_bounds());
  EXPECT_EQ(cluster.failure(), "");
}

}  // namespace v1_1_clusters
