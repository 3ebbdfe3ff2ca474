#include <gtest/gtest.h>

#include <cstdlib>

#include <simcheck/cluster.hpp>
#include <simcheck/properties/explore/explore.hpp>

// The clusters' own stepper, and their reduction, against a search of whole states, on small
// clusters drawn from a seed.
namespace simcheck::detail::explore {
namespace {

/// Each node is an automaton whose table is a hash of the seed.
struct Automata {
  struct Plan : ClusterPlan {
    std::uint64_t seed = 0;
    int fuel = 2;  // How many messages and timers a node may make in one life.
    int bad = -1;  // A pattern of the nodes' values that fails.

    SIMCHECK_FIELDS(nodes, timing, horizon, settle, network, faults, limits, seed, fuel, bad)
  };

  struct Message {
    int value = 0;
    SIMCHECK_FIELDS(value)
  };

  struct Node {
    void on_start(Context<Automata>& context) {
      const std::uint64_t seed = context.system().plan->seed;
      fuel = context.system().plan->fuel;
      if (const auto saved = context.disk().read("value")) {
        value = static_cast<unsigned char>(saved.value[0]);
      }
      if (context.self().index == 0 || seed % 3 == 0) send(context, seed / 3);
      if (context.self().index == 1 && seed % 2 == 0) context.set_timer("tick", 1, 2);
    }
    void on_message(Context<Automata>& context, NodeId /*from*/, const Message& message) {
      react(context, message.value);
    }
    void on_timer(Context<Automata>& context, Word /*name*/) { react(context, 3); }

    void react(Context<Automata>& context, int input) {
      Automata& system = context.system();
      Random rule(fields::fingerprint(std::tuple(system.plan->seed, context.self(), value, input)));
      const auto one_in = [&rule](std::uint64_t odds) { return rule.below(odds) == 0; };
      if (one_in(3)) return;
      value = static_cast<int>(rule.below(3));
      if (one_in(8)) value = context.step().flip("coin") ? 0 : value;
      if (one_in(8)) value = context.has_timer("tick") ? 1 : system.shared;
      if (one_in(8)) system.shared = (system.shared + 1) % 3;
      if (one_in(6)) (void)context.disk().store("value", std::string(1, static_cast<char>(value)));
      if (one_in(8)) context.cancel_timer("tick");
      if (one_in(8) && fuel > 0) {
        --fuel;
        context.set_timer("tick", 1, 2);
      }
      for (std::uint64_t sends = rule.below(3); sends > 0; --sends) send(context, rule.next());
    }

    void send(Context<Automata>& context, std::uint64_t dice) {
      if (fuel == 0) return;
      --fuel;
      const NodeId to{static_cast<std::uint32_t>(dice % context.nodes().size())};
      context.send(to, Message{static_cast<int>(dice / 7 % 3)});
    }

    int value = 0;
    int fuel = 0;
    SIMCHECK_FIELDS(value, fuel)
  };

  explicit Automata(const Plan& given) : plan(&given) {}

  static int value_of(const Cluster<Automata>& cluster, std::uint32_t index) {
    const Node* node = cluster.node(NodeId{index});
    return node != nullptr ? node->value : 3;
  }

  /// Some handlers look at another node, and which one depends on what they have seen.
  void watch(const Cluster<Automata>& cluster, NodeId id, Step& step) {
    if (plan->seed % 5 != 0 || value_of(cluster, id.index) != 2) return;
    const auto other = static_cast<std::uint32_t>(value_of(cluster, 0)) % plan->nodes;
    step.sometimes(Word("watched", value_of(cluster, other)), true);
    if (value_of(cluster, other) == 1) shared = 0;
  }

  /// Every combination of the nodes' values that is reached shows in the tally.
  void check(const Cluster<Automata>& cluster, Check& check) const {
    int pattern = shared;
    for (const NodeId id : cluster.nodes()) pattern = (pattern * 4) + value_of(cluster, id.index);
    check.sometimes(Word("pattern", pattern), true);
    check.always("good", pattern % 23 != plan->bad);
    if (cluster.is_stable())
      check.eventually("goal", pattern % 5 != static_cast<int>(plan->seed % 16));
  }

  const Plan* plan;
  int shared = 0;
  SIMCHECK_FIELDS(shared)
};

SIMCHECK_MODEL(Cluster<Automata>, "automata");

Automata::Plan draw_plan(std::uint64_t seed, bool may_settle) {
  Random random(seed);
  const auto one_in = [&random](std::uint64_t odds) { return random.below(odds) == 0; };
  Automata::Plan plan;
  plan.seed = seed;
  plan.nodes = one_in(2) ? 2 : 3;
  plan.fuel = plan.nodes == 2 ? 3 : 2;
  plan.network = {1, 2, one_in(3), one_in(3), one_in(3)};
  plan.limits.pause = 2;
  if (one_in(6)) plan.timing = Timing::bounded;
  if (may_settle && one_in(5)) plan.settle = 50;
  if (one_in(3)) plan.bad = static_cast<int>(1 + random.below(22));

  FaultBudget& faults = plan.faults;
  const std::array budgets = {
      &faults.crashes, &faults.kills, &faults.stops,      &faults.pauses, &faults.partitions,
      &faults.cuts,    &faults.drops, &faults.duplicates, &faults.skews,  &faults.disk_outages};
  for (std::uint64_t kinds = random.below(3); kinds > 0; --kinds)
    *budgets[random.below(budgets.size())] = 1;
  return plan;
}

ExploreReport explore_automata(const Automata::Plan& plan, ExploreOptions options) {
  options.jobs = std::max(options.jobs, 1U);
  options.max_states = 3000;
  options.vetting = 0;  // It would hide a wrong stepper by falling back on whole states.
  return explore(registry::model_named("automata"), {"automata", "", to_value(plan)}, options);
}

bool was_stopped(const ExploreReport& report) { return !report.finding && report.states >= 3000; }

std::set<std::string> reached_in(const ExploreReport& report) {
  std::set<std::string> names;
  for (const auto& [name, count] : report.sometimes) names.insert(name);
  return names;
}

/// SIMCHECK_GENERATED_MODELS asks for a longer trial.
std::uint64_t cluster_count(std::uint64_t usual) {
  const char* asked = std::getenv("SIMCHECK_GENERATED_MODELS");
  return asked != nullptr ? std::stoull(asked) : usual;
}

TEST(GeneratedClusters, InternedPartsGiveTheCountsOfWholeStatesOnAnyThreads) {
  int compared = 0;
  int failed = 0;
  for (std::uint64_t seed = 0; seed < cluster_count(80) && !HasFailure(); ++seed) {
    const Automata::Plan plan = draw_plan(seed, true);
    SCOPED_TRACE(show(plan));
    const ExploreReport whole = explore_automata(plan, {.whole_states = true});
    if (was_stopped(whole)) continue;
    ++compared;
    failed += whole.finding ? 1 : 0;
    const ExploreReport parts =
        explore_automata(plan, {.jobs = seed % 2 == 0 ? 1U : 3U, .exact = seed % 3 == 0});
    EXPECT_TRUE(parts.interned);
    EXPECT_EQ(parts.verdict, whole.verdict);
    ASSERT_EQ(parts.finding.has_value(), whole.finding.has_value());
    if (whole.finding) {
      EXPECT_FALSE(parts.finding->nondeterministic);
      EXPECT_EQ(parts.shortest ? parts.finding->events() : 0,
                whole.shortest ? whole.finding->events() : 0);
      continue;
    }
    EXPECT_EQ(parts.states, whole.states);
    EXPECT_EQ(parts.transitions, whole.transitions);
    EXPECT_EQ(parts.sometimes, whole.sometimes);
    EXPECT_EQ(parts.faults, whole.faults);
    EXPECT_EQ(parts.doubts, whole.doubts);
  }
  EXPECT_GE(compared, 40);
  EXPECT_GE(failed, 3);
}

TEST(GeneratedClusters, TheReductionReachesAllThatAPropertyCanSee) {
  Progress all;
  Progress reduced;
  for (std::uint64_t seed = 0; seed < cluster_count(150) && !HasFailure(); ++seed) {
    const Automata::Plan plan = draw_plan(seed, false);
    SCOPED_TRACE(show(plan));
    const ExploreReport plain = explore_automata(plan, {});
    if (was_stopped(plain)) continue;
    const Traversal traversal =
        seed % 4 == 0 && !plain.finding ? Traversal::depth : Traversal::breadth;
    const ExploreReport less =
        explore_automata(plan, {.traversal = traversal, .partial_order = true});
    ASSERT_EQ(less.finding.has_value(), plain.finding.has_value());
    if (plain.finding) {
      EXPECT_FALSE(less.finding->nondeterministic);
      EXPECT_EQ(less.finding->events(), plain.finding->events());
      continue;
    }
    EXPECT_EQ(reached_in(less), reached_in(plain));
    // Where no message may be left in flight, only transitions are saved.
    EXPECT_TRUE(!plan.network.fifo || less.states == plain.states);
    all.states += plain.states;
    reduced.states += less.states;
    if (!plan.network.fifo) continue;
    all.transitions += plain.transitions;
    reduced.transitions += less.transitions;
  }
  EXPECT_LT(reduced.states, all.states);
  EXPECT_LT(reduced.transitions, all.transitions);
}

}  // namespace
}  // namespace simcheck::detail::explore
