#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include <simcheck/core/kernel/fields/fields.hpp>
#include <simcheck/properties/explore/stateful/trail.hpp>

namespace simcheck::detail::explore::stateful {

/// The states in which some goal is unmet, with all the steps out of them. A goal that has been met
/// stays so, which means that any cycle here misses a goal for ever.
struct WaitingGraph {
  struct Vertex {
    std::uint64_t fingerprint = 0;
    StateId id = 0;
    std::uint64_t depth = 0;
    std::uint64_t degree = 0;
    SIMCHECK_FIELDS(fingerprint, id, depth, degree)
  };

  struct Edge {
    static constexpr std::uint64_t fault = 0;

    std::uint64_t action = 0;  // Its key, or `fault`: no path owes a fault its turn.
    std::uint64_t target = 0;  // A fingerprint.
    SIMCHECK_FIELDS(action, target)
  };

  /// Moves all of `other` to the end.
  void take(WaitingGraph& other);

  /// What `find_fair_cycle` would allocate.
  [[nodiscard]] std::uint64_t working_bytes() const {
    return (80 * vertices.size()) + (8 * edges.size());
  }

  std::deque<Vertex> vertices;
  std::deque<Edge> edges;  // Those of the first vertex, then those of the next.
  SIMCHECK_FIELDS(vertices, edges)
};

struct Lasso {
  StateId start = 0;
  std::vector<WaitingGraph::Edge> cycle;
};

/// A weakly fair cycle, on which every action is either taken or at some point disabled. Of all the
/// states on such cycles, it starts at the nearest. The graph may be incomplete.
std::optional<Lasso> find_fair_cycle(const WaitingGraph& graph);

}  // namespace simcheck::detail::explore::stateful
