#include <algorithm>
#include <bit>
#include <limits>
#include <set>
#include <span>
#include <tuple>
#include <unordered_map>

#include <simcheck/properties/explore/stateful/liveness.hpp>

namespace simcheck::detail::explore::stateful {
namespace {

/// The answers that the fair choices of some edges have had.
class FairChoices {
 public:
  void add(const std::vector<FairAnswer>& answers) {
    for (const FairAnswer& answer : answers) {
      Choice& choice = choices_[answer.choice];
      choice.answers.insert(answer.value);
      choice.low = std::min(choice.low, answer.low);
      choice.high = std::max(choice.high, answer.high);
    }
  }

  /// Whether any of these choices has been made, and still lacks one of its answers.
  [[nodiscard]] bool starves(const std::vector<FairAnswer>& answers) const {
    return std::ranges::any_of(answers, [this](const FairAnswer& answer) {
      const auto found = choices_.find(answer.choice);
      return found != choices_.end() && found->second.is_starved();
    });
  }

  /// Whether any of these answers is one that a choice made so far lacks.
  [[nodiscard]] bool lacks(const std::vector<FairAnswer>& answers) const {
    return std::ranges::any_of(answers, [this](const FairAnswer& answer) {
      const auto found = choices_.find(answer.choice);
      return found != choices_.end() && found->second.is_starved() &&
             !found->second.answers.contains(answer.value);
    });
  }

  [[nodiscard]] bool is_fair() const {
    return std::ranges::none_of(choices_,
                                [](const auto& each) { return each.second.is_starved(); });
  }

 private:
  struct Choice {
    [[nodiscard]] bool is_starved() const {
      return answers.size() <= static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
    }

    std::set<std::int64_t> answers;
    std::int64_t low = std::numeric_limits<std::int64_t>::max();
    std::int64_t high = std::numeric_limits<std::int64_t>::min();
  };

  std::map<std::uint64_t, Choice> choices_;
};

/// Finds the strongly connected components by Tarjan's algorithm. A component holds a weakly fair
/// cycle exactly if each action that is enabled all over it labels an edge within it.
///
/// If a fair choice lacks an answer within a component, no fair cycle there makes that choice. The
/// edges that make it are then cut, and what is left of the component is searched again.
class CycleFinder {
 public:
  explicit CycleFinder(const WaitingGraph& graph) : graph_(&graph) {
    index_edges();
    marks_.resize(graph.vertices.size());
    cut_.resize(graph.edges.size());
  }

  std::optional<Lasso> find() {
    for (std::size_t root = 0; root < marks_.size(); ++root) {
      for (again_ = {root}; !again_.empty();) {
        const std::size_t vertex = again_.back();
        again_.pop_back();
        if (marks_[vertex].order == 0) search_from(vertex);
      }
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
    // An open-addressed table from keys to vertices, at most half full.
    const std::size_t mask = std::bit_ceil(2 * graph_->vertices.size() + 1) - 1;
    std::vector<std::pair<std::uint64_t, std::size_t>> by_key(mask + 1, {0, nowhere});
    const auto entry_of = [&](std::uint64_t key) -> auto& {
      std::size_t place = base::scramble(key) & mask;
      while (by_key[place].second != nowhere && by_key[place].first != key)
        place = (place + 1) & mask;
      return by_key[place];
    };
    first_edge_.reserve(graph_->vertices.size() + 1);
    first_edge_.push_back(0);
    for (const WaitingGraph::Vertex& vertex : graph_->vertices) {
      entry_of(vertex.key) = {vertex.key, first_edge_.size() - 1};
      first_edge_.push_back(first_edge_.back() + vertex.degree);
    }
    targets_.reserve(graph_->edges.size());
    for (const Edge& edge : graph_->edges) targets_.push_back(entry_of(edge.target).second);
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
        const std::size_t edge = path.back().second++;
        const std::size_t target = targets_[edge];
        if (target == nowhere || cut_[edge] || marks_[target].component != nowhere) continue;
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
    // Until now they had to count as done, or the search would have gone into them again.
    for (const std::size_t vertex : split_) marks_[vertex] = {};
    again_.insert(again_.end(), split_.begin(), split_.end());
    split_.clear();
  }

  void close_component(std::size_t root) {
    std::size_t start = open_.size();
    do {
      marks_[open_[--start]].component = marks_[root].order;
    } while (open_[start] != root);
    const std::span members = std::span(open_).subspan(start);
    if (cut_unfair_choices(members)) {
      split_.insert(split_.end(), members.begin(), members.end());
    } else if (is_fair(members)) {
      for (const std::size_t member : members) {
        if (nearest_ == nowhere || distance(member) < distance(nearest_)) nearest_ = member;
      }
    }
    open_.resize(start);
  }

  [[nodiscard]] const std::vector<FairAnswer>& answers_of(std::size_t edge) const {
    static const std::vector<FairAnswer> none;
    const std::uint64_t key = graph_->edges[edge].answers;
    return key != 0 ? graph_->fair_answers.at(key) : none;
  }

  /// Returns whether it cut any edge.
  bool cut_unfair_choices(std::span<const std::size_t> members) {
    if (graph_->fair_answers.empty()) return false;
    FairChoices choices;
    std::vector<std::size_t> inner;
    for (const std::size_t member : members) {
      for (std::size_t edge = first_edge_[member]; edge < first_edge_[member + 1]; ++edge) {
        if (!stays_inside(member, edge)) continue;
        inner.push_back(edge);
        choices.add(answers_of(edge));
      }
    }
    for (const std::size_t edge : inner) {
      if (choices.starves(answers_of(edge))) cut_[edge] = true;
    }
    return !choices.is_fair();
  }

  [[nodiscard]] std::tuple<std::uint64_t, StateId> distance(std::size_t vertex) const {
    return {graph_->vertices[vertex].depth, graph_->vertices[vertex].id};
  }

  [[nodiscard]] bool stays_inside(std::size_t vertex, std::size_t edge) const {
    return targets_[edge] != nowhere && !cut_[edge] &&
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

  /// Goes to the nearest edge that gives an action its turn or a choice an answer that it lacks,
  /// until nothing is owed, and then home.
  [[nodiscard]] std::vector<Edge> fair_cycle() const {
    std::vector<Edge> cycle;
    Keys owed = owed_at(nearest_);
    FairChoices choices;
    const auto is_square = [&] { return owed.empty() && choices.is_fair(); };
    const auto wanted = [&](std::size_t edge) {
      if (is_square()) return targets_[edge] == nearest_;
      return choices.lacks(answers_of(edge)) ||
             std::ranges::any_of(owed, [&](std::uint64_t action) { return settles(edge, action); });
    };
    for (std::size_t at = nearest_; cycle.empty() || !is_square() || at != nearest_;) {
      for (const std::size_t edge : route(at, wanted)) {
        std::erase_if(owed, [&](std::uint64_t action) { return settles(edge, action); });
        choices.add(answers_of(edge));
        cycle.push_back(graph_->edges[edge]);
        at = targets_[edge];
      }
    }
    return cycle;
  }

  const WaitingGraph* graph_;
  std::vector<std::size_t> first_edge_;  // For each vertex, and one past the last.
  std::vector<std::size_t> targets_;     // For each edge, a vertex or `nowhere`.
  std::vector<bool> cut_;                // For each edge, whether it is on no fair cycle.
  std::vector<Mark> marks_;
  std::vector<std::size_t> open_;   // Visited, and in no component yet.
  std::vector<std::size_t> split_;  // In components that have lost edges during this search.
  std::vector<std::size_t> again_;  // To be searched from next.
  std::size_t visited_ = 0;
  std::size_t nearest_ = nowhere;
};

}  // namespace

std::uint64_t WaitingGraph::key_of(std::uint64_t action, const std::vector<FairAnswer>& answers) {
  return answers.empty() ? 0 : base::combine(action, fields::fingerprint(answers)) | 1;
}

void WaitingGraph::add_edge(const Action& action, std::uint64_t target,
                            const std::vector<FairAnswer>& answers) {
  const std::uint64_t key = action.key();
  edges.push_back({action.fault ? Edge::fault : key, target, key_of(key, answers)});
  if (answers.empty()) return;
  const auto [kept, is_new] = fair_answers.try_emplace(edges.back().answers, answers);
  if (!is_new) return;
  for (FairAnswer& answer : kept->second) answer.choice = base::combine(key, answer.choice);
}

void WaitingGraph::take(WaitingGraph& other) {
  fair_answers.merge(other.fair_answers);
  other.fair_answers.clear();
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
