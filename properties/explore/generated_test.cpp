#include <gtest/gtest.h>

#include <deque>
#include <map>
#include <numeric>

#include <simcheck/properties/explore/explore.hpp>
#include <simcheck/properties/ranks/local_ranks.hpp>
#include <simcheck/simcheck.hpp>

// Every mode of the checker against a naive search, on small models drawn from a seed.
namespace simcheck::detail::explore {
namespace {

/// Like nodes run the same guarded commands on two shared cells and two of their own.
struct Program {
  struct Node {
    std::array<int, 2> cells{};
    int fuel = 0;
    std::optional<NodeId> after;  // Who had signed when it signed.
    auto operator<=>(const Node&) const = default;
    SIMCHECK_FIELDS(cells, fuel, after)
  };

  struct State {
    std::array<int, 2> shared{};
    std::vector<Node> nodes;
    std::optional<NodeId> signer;
    int faults = 1;
    auto operator<=>(const State&) const = default;
    SIMCHECK_FIELDS(shared, per_node(nodes), signer, faults)
  };

  /// If `guard` is (or is not) `value`, then `target = (source + add + choice) % 3`.
  struct Rule {
    int guard, value, target, source, add;
    bool negated, chooses, fault, signs, asserts;
  };

  explicit Program(std::uint64_t seed) {
    Random random(seed);
    const auto below = [&random](int bound) { return static_cast<int>(random.below(bound)); };
    cyclic = below(2) == 0;
    has_goal = below(3) == 0;
    const int nodes = below(3) == 0 ? 3 : 2;
    start.nodes.assign(nodes, {.fuel = cyclic ? 1 : (nodes == 2 ? 3 : 2)});
    const int local = below(3);  // How much the rules keep to their own cells.
    const auto any_cell = [&] { return below(2) + (below(3) < local || below(2) == 0 ? 2 : 0); };
    for (int count = 2 + below(2); count > 0; --count) {
      rules.push_back({any_cell(), below(3), any_cell(), any_cell(), below(3), below(3) != 0,
                       below(6) == 0, below(6) == 0, below(6) == 0, below(10) == 0});
    }
    for (int* pattern : {&bad, &rare, &goal, &stuck}) *pattern = below(9);
    bad = below(2) == 0 ? bad + 1 : -1;
    if (below(4) != 0) stuck = -1;
  }

  static auto& cell(auto& state, std::size_t node, int index) {
    return index < 2 ? state.shared[index] : state.nodes[node].cells[index - 2];
  }

  static int pattern(const State& state) { return (state.shared[0] * 3) + state.shared[1]; }

  static bool allows(const State& state, std::size_t node, const Rule& rule) {
    return state.nodes[node].fuel > 0 && (!rule.fault || state.faults > 0) &&
           (cell(state, node, rule.guard) == rule.value) != rule.negated;
  }

  static bool trips(const State& state, std::size_t node, const Rule& rule) {
    return rule.asserts && cell(state, node, rule.source) == 2;
  }

  void apply(State& state, std::uint32_t node, const Rule& rule, int choice) const {
    cell(state, node, rule.target) = (cell(state, node, rule.source) + rule.add + choice) % 3;
    if (rule.signs) state.nodes[node].after = std::exchange(state.signer, NodeId{node});
    if (rule.fault) --state.faults;
    if (!cyclic) --state.nodes[node].fuel;
  }

  State start;
  std::vector<Rule> rules;
  bool cyclic, has_goal;
  int bad = 0, rare = 0, goal = 0, stuck = 0;  // Patterns of the shared cells.
};

class Generated {
 public:
  struct Plan {
    std::uint64_t seed = 0;
    SIMCHECK_FIELDS(seed)
  };
  static constexpr bool reports_accesses = true;

  explicit Generated(const Plan& plan) : program_(plan.seed), state_(program_.start) {}

  void actions(Actions& enabled) const {
    for_each_rule([&](NodeId node, std::size_t index, const Program::Rule& rule) {
      if (Program::allows(state_, node.index, rule))
        enabled.add("do", node, index).fault = rule.fault;
    });
  }

  void apply(const Action& action, Step& step) {
    const NodeId node = action[0].node();
    const Program::Rule& rule = program_.rules[action[1].number()];
    Footprint touched;
    describe(touched, node, rule);
    for (const Word part : touched.read) step.reads(part.key());
    for (const Word part : touched.written) step.writes(part.key());
    if (rule.target < 2) step.writes(0);  // The properties see both shared cells at once.
    // Which rules this step enables depends on their nodes' fuel.
    for_each_rule([&](NodeId other, std::size_t /*index*/, const Program::Rule& guarded) {
      if (part(other, guarded.guard) != part(node, rule.target)) return;
      step.reads(Word("fuel", other.index).key());
    });
    step.always("assertion", !Program::trips(state_, node.index, rule));
    program_.apply(state_, node.index, rule, rule.chooses && step.flip("choice") ? 1 : 0);
    ++steps_;
  }

  void check(Check& check) const {
    const int pattern = Program::pattern(state_);
    check.always("invariant", pattern != program_.bad);
    check.sometimes("rare", pattern == program_.rare);
    if (program_.has_goal) check.eventually("goal", pattern == program_.goal);
  }

  [[nodiscard]] bool done() const { return Program::pattern(state_) != program_.stuck; }

  void catalogue(Catalogue& all) const {
    for_each_rule([&](NodeId node, std::size_t index, const Program::Rule& rule) {
      describe(all.add("do", node, index), node, rule);
    });
    all.check().reads(part({}, 0)).reads(part({}, 1));
  }

  SIMCHECK_FIELDS(state_, bookkeeping(steps_))

 private:
  static Word part(NodeId node, int cell) {
    return {"cell", cell < 2 ? cell : cell + (2 * node.index)};
  }

  void describe(Footprint& footprint, NodeId node, const Program::Rule& rule) const {
    footprint.reads(part(node, rule.guard)).reads(part(node, rule.source));
    footprint.writes(part(node, rule.target));
    if (!program_.cyclic) footprint.writes({"fuel", node.index});
    if (rule.signs) footprint.writes("signer");
    if (rule.fault) footprint.writes("faults");
  }

  template <class Visit>
  void for_each_rule(const Visit& visit) const {
    for (NodeId node; node.index < state_.nodes.size(); ++node.index) {
      for (std::size_t i = 0; i < program_.rules.size(); ++i) visit(node, i, program_.rules[i]);
    }
  }

  Program program_;
  Program::State state_;
  int steps_ = 0;
};

SIMCHECK_MODEL(Generated, "generated");

/// The reference: a plain breadth-first search that shares nothing with the checker.
struct Naive {
  using State = std::pair<Program::State, bool>;  // With whether the goal has been met.

  explicit Naive(const Program& program) {
    const auto fail = [this](std::size_t steps) {
      shortest = std::min(shortest.value_or(steps), steps);
    };
    const auto reach = [&](const Program::State& state, bool met, std::size_t steps) {
      const int pattern = Program::pattern(state);
      if (pattern == program.bad) fail(steps);
      rare = rare || pattern == program.rare;
      const auto [known, added] =
          ids.emplace(State(state, met || pattern == program.goal), ids.size());
      if (added) states.emplace_back(known->first, steps);
      return known->second;
    };
    reach(program.start, !program.has_goal, 0);
    for (std::size_t id = 0; id < states.size() && states.size() < too_many; ++id) {
      const auto [state, met] = states[id].first;
      const std::size_t depth = states[id].second;
      edges.emplace_back();
      bool ends = true;
      for (std::uint32_t node = 0; node < state.nodes.size(); ++node) {
        for (const Program::Rule& rule : program.rules) {
          if (!Program::allows(state, node, rule)) continue;
          ends = ends && rule.fault;
          if (Program::trips(state, node, rule)) fail(depth + 1);
          for (int choice = 0; choice <= (rule.chooses ? 1 : 0); ++choice, ++transitions) {
            Program::State next = state;
            program.apply(next, node, rule, choice);
            const auto action = rule.fault ? -1 : (&rule - program.rules.data()) * 4 + node;
            edges[id].emplace_back(action, reach(next, met, depth + 1));
          }
        }
      }
      if (ends && (!met || Program::pattern(state) == program.stuck)) fail(depth);
    }
  }

  /// Emerson and Lei's fixed point: keeps the states from which every action can have its turn.
  [[nodiscard]] bool starves() const {
    std::vector<bool> kept;
    kept.reserve(states.size());
    for (const auto& [state, depth] : states) kept.push_back(!state.second);
    for (std::vector<bool> before; before != kept;) {
      before = kept;
      for (long action = 0; action < 16; ++action) {
        std::vector<bool> served(kept.size());
        for (std::vector<bool> last; last != served;) {
          last = served;
          for (std::size_t id = kept.size(); id-- > 0;) {
            const bool disabled = std::ranges::count(edges[id], action, &Edge::first) == 0;
            for (const auto& [taken, next] : edges[id]) {
              if (kept[id] && kept[next] && (disabled || taken == action || served[next]))
                served[id] = true;
            }
          }
        }
        kept = served;
      }
    }
    return std::ranges::count(kept, true) > 0;
  }

  [[nodiscard]] std::size_t orbits() const {
    std::size_t count = 0;
    for (const auto& [both, id] : ids) {
      const Program::State& state = both.first;
      std::vector<std::uint32_t> names(state.nodes.size());
      std::iota(names.begin(), names.end(), 0);
      bool least = true;
      while (std::ranges::next_permutation(names).found) {
        Program::State renamed = state;
        for (std::size_t i = 0; i < names.size(); ++i) renamed.nodes[names[i]] = state.nodes[i];
        if (renamed.signer) renamed.signer->index = names[renamed.signer->index];
        for (Program::Node& node : renamed.nodes) {
          if (node.after) node.after->index = names[node.after->index];
        }
        least = least && state <= renamed;
      }
      count += least ? 1 : 0;
    }
    return count;
  }

  using Edge = std::pair<long, std::size_t>;
  static constexpr std::size_t too_many = 1500;

  std::map<State, std::size_t> ids;
  std::deque<std::pair<State, std::size_t>> states;
  std::vector<std::vector<Edge>> edges;
  std::size_t transitions = 0;
  std::optional<std::size_t> shortest;
  bool rare = false;
};

struct Case {
  explicit Case(std::uint64_t number) : seed(number), program(number), naive(program) {
    if (!usable()) return;
    lasso = !naive.shortest && naive.starves();
    verdict = naive.rare && naive.transitions > 0 ? verdict::Verdict::passed
                                                  : verdict::Verdict::inconclusive;
    if (naive.shortest || lasso) verdict = verdict::Verdict::failed;
  }

  [[nodiscard]] bool usable() const { return naive.states.size() < Naive::too_many; }

  [[nodiscard]] ExploreReport explored(ExploreOptions options) const {
    options.vetting = 50;  // The field list is right, and there are thousands of searches.
    options.audited = true;
    const run::Setup setup{"generated", "", to_value(Generated::Plan{seed})};
    ExploreReport report = explore(registry::model_named("generated"), setup, options);
    EXPECT_EQ(report.verdict, verdict);
    EXPECT_EQ(report.complete, verdict != verdict::Verdict::failed);
    if (report.finding) {
      EXPECT_FALSE(report.finding->nondeterministic);
      EXPECT_EQ(report.finding->record.loop.has_value(), lasso);
      if (report.shortest) {
        EXPECT_EQ(report.finding->events(), naive.shortest);
      }
    }
    if (report.complete && !report.reduced && report.traversal != Traversal::rerun) {
      EXPECT_EQ(report.states, naive.states.size());
      EXPECT_EQ(report.transitions, naive.transitions);
    }
    return report;
  }

  std::uint64_t seed;
  Program program;
  Naive naive;
  bool lasso = false;
  verdict::Verdict verdict = verdict::Verdict::passed;
};

/// SIMCHECK_GENERATED_MODELS asks for a longer trial.
template <class Visit>
void for_each_case(std::uint64_t count, const Visit& visit) {
  if (const char* asked = std::getenv("SIMCHECK_GENERATED_MODELS")) count = std::stoull(asked);
  for (std::uint64_t seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    if (const Case model(seed); model.usable()) visit(model);
  }
}

TEST(GeneratedModels, StoredStatesAgreeWithANaiveSearch) {
  int lassos = 0;
  std::map<verdict::Verdict, int> verdicts;
  for_each_case(250, [&](const Case& model) {
    const ExploreReport alone = model.explored({.jobs = 1});
    EXPECT_EQ(alone.shortest, model.naive.shortest.has_value());
    for (const ExploreOptions& options :
         {ExploreOptions{.jobs = 3}, ExploreOptions{.jobs = 2, .exact = true}}) {
      const ExploreReport other = model.explored(options);
      EXPECT_EQ(other.states, alone.states);
      EXPECT_EQ(other.transitions, alone.transitions);
      if (alone.finding && other.finding) {
        EXPECT_EQ(other.finding->trace, alone.finding->trace);
      }
    }
    (void)model.explored({.traversal = Traversal::depth});
    lassos += model.lasso ? 1 : 0;
    ++verdicts[model.verdict];
  });
  EXPECT_GE(lassos, 5);
  EXPECT_EQ(verdicts.size(), 3U);
}

TEST(GeneratedModels, ReductionsKeepTheVerdict) {
  int fewer = 0;
  for_each_case(250, [&](const Case& model) {
    if (model.program.has_goal) return;
    for (const bool exact : {false, true}) {
      const ExploreReport report = model.explored({.exact = exact, .symmetry = true});
      if (report.complete) {
        EXPECT_EQ(report.states, model.naive.orbits());
      }
    }
    const ExploreReport report = model.explored({.partial_order = true});
    fewer += report.complete && report.states < model.naive.states.size() ? 1 : 0;
    (void)model.explored({.symmetry = true, .partial_order = true});
    (void)model.explored({.traversal = Traversal::depth, .partial_order = true});
  });
  EXPECT_GE(fewer, 5);
}

TEST(GeneratedModels, RunningAgainKeepsTheVerdict) {
  std::uint64_t all_runs = 0;
  std::uint64_t reduced_runs = 0;
  for_each_case(60, [&](const Case& model) {
    if (model.program.cyclic) return;
    reduced_runs += model.explored({.traversal = Traversal::rerun}).runs;
    all_runs += model.explored({.traversal = Traversal::rerun, .dynamic_reduction = false}).runs;
  });
  EXPECT_LT(reduced_runs * 2, all_runs);
}

TEST(GeneratedModels, ThreeRanksAgreeWithANaiveSearch) {
  ranks::test_on_local_ranks([] {
    ranks::Ranks ranks = ranks::Ranks::join();
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
      SCOPED_TRACE(seed);
      const Case model(seed);
      if (!model.usable()) continue;
      const ExploreReport report = model.explored({.jobs = 1, .peers = &ranks});
      EXPECT_EQ(report.finding.has_value(),
                model.verdict == verdict::Verdict::failed && ranks.is_first());
    }
  });
}

}  // namespace
}  // namespace simcheck::detail::explore
