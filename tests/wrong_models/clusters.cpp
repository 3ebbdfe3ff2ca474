// Clusters that are wrong, or that leave something untried.

#include <simcheck/cluster.hpp>

namespace wrong_clusters {

using namespace simcheck;

/// Each mistake is a planted bug of one system, which compiles much faster than a system for each.
struct Wrong {
  enum class Bug : std::uint8_t {
    none,
    never_progresses,  // States a goal once it is stable, and never meets it.
    node_reads_clock,
    property_reads_clock,
    ids_clash,  // Nodes draw their ids as they first start.
    syncs_too_soon,
    stores_too_late,
    votes_in_memory,  // These two are right: each node votes for the first that it hears.
    votes_durably,
  };
  using Message = int;
  using DurableState = NodeId;

  struct Plan : ClusterPlan {
    Plan() : ClusterPlan{.nodes = 2, .timing = Timing::bounded, .horizon = 300} {}
    SIMCHECK_FIELDS()
  };

  struct Node {
    std::int64_t id = 0;
    std::optional<NodeId> vote;
    SIMCHECK_FIELDS(id, vote)

    void on_start(Context<Wrong>& context) {
      const Bug planted = context.system().bug;
      if (planted == Bug::ids_clash) {
        id = context.step().integer("id", 0, 3);
      } else if (planted >= Bug::votes_in_memory) {
        context.broadcast(0);
      } else if (planted < Bug::ids_clash) {
        context.set_timer("tick", 10);
      } else if (context.self() == NodeId{1}) {
        return;
      } else if (planted == Bug::syncs_too_soon) {
        context.disk().store("log", "");
        context.submit("write", DiskRequest::append("log", "x"), 1, 1);
        context.submit("sync", DiskRequest::sync("log"), 2, 2);
      } else {
        context.system().promised = true;
        context.store(context.self());
      }
    }

    void on_message(Context<Wrong>& context, NodeId from, int /*message*/) {
      if (context.system().bug == Bug::votes_in_memory) {
        vote = vote.value_or(from);
      } else {
        context.store(context.load().value_or(from));
      }
    }

    static void on_timer(Context<Wrong>& context, Word name) {
      if (context.system().bug == Bug::node_reads_clock) {
        context.step().always("stamp-fits-a-byte", context.now().ticks < 256);
      }
      context.set_timer(name, 10);
    }

    static void on_disk(Context<Wrong>& context, Word name, const DiskCompletion& /*completion*/) {
      if (name == "sync") context.system().promised = true;
    }
  };

  void check(const Cluster<Wrong>& cluster, Check& check) const {
    check.always("runs", true);
    if (bug == Bug::never_progresses && cluster.is_stable()) check.eventually("progress", false);
    if (bug == Bug::property_reads_clock) check.always("early", cluster.now().ticks < 50);
    if (bug == Bug::ids_clash) {
      check.always("ids-differ", cluster.node(NodeId{0})->id != cluster.node(NodeId{1})->id);
    }
  }

  void watch_crash(const Cluster<Wrong>& cluster, NodeId id, Step& step) const {
    if (!promised || id != NodeId{0}) return;
    step.always("promise-kept", cluster.durable(id) != nullptr || cluster.file(id, "log") == "x");
  }

  Bug bug = Bug::none;
  bool promised = false;
  SIMCHECK_FIELDS(promised)
};

SIMCHECK_MODEL(Cluster<Wrong>, "cluster");

}  // namespace wrong_clusters
