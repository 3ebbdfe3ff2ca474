#include <algorithm>
#include <limits>
#include <span>
#include <tuple>
#include <unordered_map>

#include <simcheck/properties/explore/stateful/liveness.hpp>

namespace simcheck::detail::explore::stateful {
namespace {

/// Finds the strongly connected components by Tarjan's algorithm. A component holds a fair cycle
/// exactly if each action that is enabled all over it labels an edge within it.
class CycleFinder {
 public:
  explicit CycleFinder(const WaitingGraph& graph) : graph_(&graph) {
    index_edges();
    marks_.resize(graph.vertices.size());
  }

  std::optional<Lasso> find() {
    for (std::size_t root = 0; root < marks_.size(); ++root) {
      if (marks_[root].order == 0) search_from(root);
    }
    if (nearest_ == nowhere) return std::nullopt;
    return Lasso{graph_->vertices[nearest_].id, fair_cycle()};
  }

 private:
  using Edge = WaitingGraph::Edge;
  using Keys = std::vector<std::uint64_t>;
  static constexpr std::size_t nowhere = std::numeric_limits<std::size_t>::max();

  struct Mark {
    std::size_t order = 0;  // From 1, as they are visited.
    std::size_t low = 0;
    std::size_t component = nowhere;
  };

  void index_edges() {
    std::vector<std::pair<std::uint64_t, std::size_t>> by_fingerprint;
    by_fingerprint.reserve(graph_->vertices.size());
    first_edge_.reserve(graph_->vertices.size() + 1);
    first_edge_.push_back(0);
    for (const WaitingGraph::Vertex& vertex : graph_->vertices) {
      by_fingerprint.emplace_back(vertex.fingerprint, by_fingerprint.size());
      first_edge_.push_back(first_edge_.back() + vertex.degree);
    }
    std::ranges::sort(by_fingerprint);
    targets_.reserve(graph_->edges.size());
    for (const Edge& edge : graph_->edges) {
      const auto found =
          std::ranges::lower_bound(by_fingerprint, std::pair(edge.target, std::size_t{0}));
      const bool waits = found != by_fingerprint.end() && found->first == edge.target;
      targets_.push_back(waits ? found->second : nowhere);
    }
  }

  /// With a stack of its own, since paths can be millions of states long.
  void search_from(std::size_t root) {
    std::vector<std::pair<std::size_t, std::size_t>> path;  // A vertex and its next edge.
    const auto visit = [&](std::size_t vertex) {
      marks_[vertex].order = marks_[vertex].low = ++visited_;
      open_.push_back(vertex);
      path.emplace_back(vertex, first_edge_[vertex]);
    };
    visit(root);
    while (!path.empty()) {
      const std::size_t vertex = path.back().first;
      Mark& mark = marks_[vertex];
      if (path.back().second < first_edge_[vertex + 1]) {
        const std::size_t target = targets_[path.back().second++];
        if (target == nowhere || marks_[target].component != nowhere) continue;
        if (marks_[target].order == 0) {
          visit(target);
        } else {
          mark.low = std::min(mark.low, marks_[target].order);
        }
        continue;
      }
      path.pop_back();
      if (mark.low == mark.order) {
        close_component(vertex);
      } else {
        std::size_t& low = marks_[path.back().first].low;
        low = std::min(low, mark.low);
      }
    }
  }

  void close_component(std::size_t root) {
    std::size_t start = open_.size();
    do {
      marks_[open_[--start]].component = root;
    } while (open_[start] != root);
    const std::span members = std::span(open_).subspan(start);
    if (is_fair(members)) {
      for (const std::size_t member : members) {
        if (nearest_ == nowhere || distance(member) < distance(nearest_)) nearest_ = member;
      }
    }
    open_.resize(start);
  }

  [[nodiscard]] std::tuple<std::uint64_t, StateId> distance(std::size_t vertex) const {
    return {graph_->vertices[vertex].depth, graph_->vertices[vertex].id};
  }

  [[nodiscard]] bool stays_inside(std::size_t vertex, std::size_t edge) const {
    return targets_[edge] != nowhere &&
           marks_[targets_[edge]].component == marks_[vertex].component;
  }

  [[nodiscard]] bool enables(std::size_t vertex, std::uint64_t action) const {
    for (std::size_t edge = first_edge_[vertex]; edge < first_edge_[vertex + 1]; ++edge) {
      if (graph_->edges[edge].action == action) return true;
    }
    return false;
  }

  [[nodiscard]] Keys owed_at(std::size_t vertex) const {
    Keys owed;
    for (std::size_t edge = first_edge_[vertex]; edge < first_edge_[vertex + 1]; ++edge) {
      if (graph_->edges[edge].action != Edge::fault) owed.push_back(graph_->edges[edge].action);
    }
    return owed;
  }

  /// Whether following an edge settles the debt to an action, by taking or disabling it.
  [[nodiscard]] bool settles(std::size_t edge, std::uint64_t action) const {
    return graph_->edges[edge].action == action || !enables(targets_[edge], action);
  }

  [[nodiscard]] bool is_fair(std::span<const std::size_t> members) const {
    std::optional<Keys> owed;
    for (const std::size_t member : members) {
      for (std::size_t edge = first_edge_[member]; edge < first_edge_[member + 1]; ++edge) {
        if (!stays_inside(member, edge)) continue;
        if (!owed) owed = owed_at(member);
        std::erase_if(*owed, [&](std::uint64_t action) { return settles(edge, action); });
        if (owed->empty()) return true;
      }
    }
    return false;
  }

  /// The fewest edges within the component from `from`, of which only the last is wanted.
  template <class Wanted>
  [[nodiscard]] std::vector<std::size_t> route(std::size_t from, const Wanted& wanted) const {
    std::unordered_map<std::size_t, std::pair<std::size_t, std::size_t>> came_by = {{from, {}}};
    std::vector<std::size_t> queue = {from};
    for (std::size_t next = 0;; ++next) {
      const std::size_t vertex = queue.at(next);
      for (std::size_t edge = first_edge_[vertex]; edge < first_edge_[vertex + 1]; ++edge) {
        if (!stays_inside(vertex, edge)) continue;
        if (wanted(edge)) {
          std::vector<std::size_t> edges = {edge};
          for (std::size_t at = vertex; at != from; at = came_by[at].first) {
            edges.push_back(came_by[at].second);
          }
          std::ranges::reverse(edges);
          return edges;
        }
        if (came_by.try_emplace(targets_[edge], vertex, edge).second) {
          queue.push_back(targets_[edge]);
        }
      }
    }
  }

  /// Goes to the nearest edge that settles a debt until none is left, and then home.
  [[nodiscard]] std::vector<Edge> fair_cycle() const {
    std::vector<Edge> cycle;
    Keys owed = owed_at(nearest_);
    const auto wanted = [&](std::size_t edge) {
      if (owed.empty()) return targets_[edge] == nearest_;
      return std::ranges::any_of(owed, [&](std::uint64_t action) { return settles(edge, action); });
    };
    for (std::size_t at = nearest_; cycle.empty() || !owed.empty() || at != nearest_;) {
      for (const std::size_t edge : route(at, wanted)) {
        std::erase_if(owed, [&](std::uint64_t action) { return settles(edge, action); });
        cycle.push_back(graph_->edges[edge]);
        at = targets_[edge];
      }
    }
    return cycle;
  }

  const WaitingGraph* graph_;
  std::vector<std::size_t> first_edge_;  // For each vertex, and one past the last.
  std::vector<std::size_t> targets_;     // For each edge, a vertex or `nowhere`.
  std::vector<Mark> marks_;
  std::vector<std::size_t> open_;  // Visited, and in no component yet.
  std::size_t visited_ = 0;
  std::size_t nearest_ = nowhere;
};

}  // namespace

void WaitingGraph::take(WaitingGraph& other) {
  if (other.vertices.empty()) return;
  for (const Vertex& vertex : other.vertices) vertices.push_back(vertex);
  for (const Edge& edge : other.edges) edges.push_back(edge);
  other.vertices.clear();
  other.edges.clear();
}

std::optional<Lasso> find_fair_cycle(const WaitingGraph& graph) {
  return CycleFinder(graph).find();
}

}  // namespace simcheck::detail::explore::stateful
