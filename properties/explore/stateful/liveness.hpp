#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include <simcheck/core/kernel/fields/fields.hpp>
#include <simcheck/properties/explore/every_choice.hpp>
#include <simcheck/properties/explore/stateful/storage/trail.hpp>

namespace simcheck::detail::explore::stateful {

/// The states in which some goal is unmet, with all the steps out of them. A goal that has been met
/// stays so, which means that any cycle here misses a goal for ever.
struct WaitingGraph {
  struct Vertex {
    std::uint64_t key = 0;  // Its fingerprint or, in an exact search, a number of its own.
    StateId id = 0;
    std::uint64_t depth = 0;
    std::uint64_t degree = 0;
    SIMCHECK_FIELDS(key, id, depth, degree)
  };

  struct Edge {
    static constexpr std::uint64_t fault = 0;

    std::uint64_t action = 0;   // Its key, or `fault`: a fair path need never take a fault.
    std::uint64_t target = 0;   // A vertex's key.
    std::uint64_t answers = 0;  // A key of `fair_answers`, or 0 if the step made no fair choice.
    SIMCHECK_FIELDS(action, target, answers)
  };

  /// The key under which a step of this action with these answers is kept.
  static std::uint64_t key_of(std::uint64_t action, const std::vector<FairAnswer>& answers);

  /// Adds an edge out of the vertex that will be added next.
  void add_edge(const Action& action, std::uint64_t target, const std::vector<FairAnswer>& answers);

  /// Moves all of `other` to the end.
  void take(WaitingGraph& other);

  /// What `find_fair_cycle` would allocate, going by the sizes of its vectors' items.
  [[nodiscard]] std::uint64_t working_bytes() const {
    return (112 * vertices.size()) + (8 * edges.size());
  }

  std::deque<Vertex> vertices;
  std::deque<Edge> edges;  // Those of the first vertex, then those of the next.
  std::map<std::uint64_t, std::vector<FairAnswer>>
      fair_answers;  // Each `choice` names the action too.
  SIMCHECK_FIELDS(vertices, edges, fair_answers)
};

struct Lasso {
  StateId start = 0;
  std::vector<WaitingGraph::Edge> cycle;
};

/// A fair cycle: every action is either taken on it or at some point disabled, and every fair
/// choice that is made on it gets each of its answers. Of all the states on such cycles, it starts
/// at the nearest. The graph may be incomplete.
std::optional<Lasso> find_fair_cycle(const WaitingGraph& graph);

}  // namespace simcheck::detail::explore::stateful
