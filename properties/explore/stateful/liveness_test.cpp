#include <gtest/gtest.h>

#include <set>

#include <simcheck/properties/explore/stateful/liveness.hpp>

// The search for fair cycles against brute force, on small graphs drawn from a seed.
namespace simcheck::detail::explore::stateful {
namespace {

struct Arc {
  std::uint64_t from = 0;
  std::uint64_t to = 0;  // A vertex from 1, or 0 for a state in which the goal is met.
  int action = 0;
  std::optional<int> coin;
};

Action action_of(const Arc& arc) { return Action("do", arc.action); }

std::vector<FairAnswer> answers_of(const Arc& arc) {
  return arc.coin ? std::vector<FairAnswer>{{1, *arc.coin, 0, 1}} : std::vector<FairAnswer>();
}

/// Whether a path that takes just these arcs, each for ever, can exist and is fair.
bool is_fair_loop(const std::vector<Arc>& taken, const std::vector<Arc>& all) {
  std::set<std::uint64_t> vertices;
  for (const Arc& arc : taken) vertices.insert({arc.from, arc.to});
  for (const std::uint64_t first : vertices) {
    std::set<std::uint64_t> reached = {first};
    for (std::size_t round = 0; round < vertices.size(); ++round) {
      for (const Arc& arc : taken) {
        if (reached.contains(arc.from)) reached.insert(arc.to);
      }
    }
    if (reached != vertices) return false;
  }
  for (const int action : {0, 1}) {
    std::set<std::uint64_t> enabled_at;
    for (const Arc& arc : all) {
      if (arc.action == action && vertices.contains(arc.from)) enabled_at.insert(arc.from);
    }
    std::set<int> sides;
    for (const Arc& arc : taken) {
      if (arc.action == action && arc.coin) sides.insert(*arc.coin);
    }
    const bool starved =
        enabled_at == vertices && std::ranges::count(taken, action, &Arc::action) == 0;
    if (starved || sides.size() == 1) return false;
  }
  return !taken.empty();
}

bool has_fair_loop(const std::vector<Arc>& arcs) {
  for (unsigned subset = 1; subset < 1U << arcs.size(); ++subset) {
    std::vector<Arc> taken;
    for (std::size_t i = 0; i < arcs.size(); ++i) {
      if (((subset >> i) & 1) != 0) taken.push_back(arcs[i]);
    }
    if (is_fair_loop(taken, arcs)) return true;
  }
  return false;
}

std::vector<Arc> draw_arcs(Random& random, std::uint64_t vertices) {
  std::vector<Arc> arcs;
  for (std::uint64_t from = 1; from <= vertices; ++from) {
    for (const int action : {0, 1}) {
      const std::uint64_t kind = random.below(3);  // Disabled, plain, or with a fair coin.
      for (int side = 0; side < static_cast<int>(kind) && arcs.size() + kind - side <= 8; ++side) {
        arcs.push_back({from, random.below(vertices + 1), action});
        if (kind == 2) arcs.back().coin = side;
      }
    }
  }
  return arcs;
}

/// The arcs that a lasso's cycle takes.
std::vector<Arc> arcs_of(const Lasso& lasso, const std::vector<Arc>& arcs) {
  std::vector<Arc> taken;
  std::uint64_t at = lasso.start;
  for (const WaitingGraph::Edge& edge : lasso.cycle) {
    for (const Arc& arc : arcs) {
      const std::uint64_t key = action_of(arc).key();
      if (arc.from == at && key == edge.action && arc.to == edge.target &&
          WaitingGraph::key_of(key, answers_of(arc)) == edge.answers) {
        taken.push_back(arc);
      }
    }
    at = edge.target;
  }
  return taken;
}

TEST(FairCycles, AreFoundExactlyWhereBruteForceFindsThem) {
  constexpr std::uint64_t vertices = 3;
  int found = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const std::vector<Arc> arcs = draw_arcs(random, vertices);
    WaitingGraph graph;
    for (std::uint64_t from = 1; from <= vertices; ++from) {
      const std::size_t before = graph.edges.size();
      for (const Arc& arc : arcs) {
        if (arc.from == from) graph.add_edge(action_of(arc), arc.to, answers_of(arc));
      }
      graph.vertices.push_back({from, from, from, graph.edges.size() - before});
    }
    const std::optional<Lasso> lasso = find_fair_cycle(graph);
    ASSERT_EQ(lasso.has_value(), has_fair_loop(arcs));
    if (!lasso) continue;
    ++found;
    const std::vector<Arc> taken = arcs_of(*lasso, arcs);
    EXPECT_EQ(taken.size(), lasso->cycle.size());
    EXPECT_TRUE(is_fair_loop(taken, arcs));
  }
  EXPECT_GT(found, 50);
  EXPECT_LT(found, 250);
}

}  // namespace
}  // namespace simcheck::detail::explore::stateful
