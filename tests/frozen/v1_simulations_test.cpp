// The public names of parallel.hpp and queueing.hpp in 1.0.

#include <simcheck/gtest.hpp>
#include <simcheck/parallel.hpp>
#include <simcheck/queueing.hpp>

namespace v1_parallel {

using namespace simcheck;

struct Relay {
  using Signal = int;
  struct Actor {
    Process<int> process;
    Shared<int> total;
    SharedVector<int> seen;
    SIMCHECK_FIELDS(process, total, seen)
  };

  [[nodiscard]] static Instant horizon() { return {100}; }

  static void start(Genesis<Relay>& genesis) {
    const ActorId first = genesis.create({});
    genesis.wake(first, 1);
    genesis.send(first, 5, 7);
  }

  static void receive(Event<Relay>& event) {
    if (event.self() != ActorId(0)) {
      event.equal("from-the-first", 0, event.sender().number());
      event.always("is-a-wakeup", event.is_wakeup());
      event.retire();
      return;
    }
    const auto rest = [](const int* /*signal*/) { return Wait::delay(1); };
    const auto listen = [](const int* /*signal*/) { return Wait::signal(50); };
    const auto take = [&event](const int* signal) {
      event.change().total.change() += *signal;
      event.change().seen.push_back(event.signal());
      event.output("total", *event.state().total);
      event.count("taken");
      event.sometimes("at-five", event.now() == Instant{5});
      event.wake(event.create({}), 2);
      return Wait::none().then(3);
    };
    const auto idle = [](const int* /*signal*/) { return Wait::signal(); };
    event.change().process.run(event, rest, listen, take, idle);
  }

  static void finish(const Census<Relay>& census, Check& check) {
    check.equal("one-is-left", 1, census.size());
  }
};
SIMCHECK_UNIVERSE(Relay, "v1-relay");

TEST(Version1, Universes) {
  std::vector<Output> outputs;
  const UniverseOutcome<Relay> outcome = run_universe(
      Relay{},
      UniverseOptions{.threads = 2,
                      .optimism = 64,
                      .keep_history = true,
                      .on_output = [&](const Output& output) { outputs.push_back(output); }});
  EXPECT_FALSE(outcome.failure);
  EXPECT_EQ(outcome.digest, run_universe(Relay{}).digest);
  EXPECT_EQ(outcome.events, run_universe(Relay{}).events);
  EXPECT_EQ(outcome.counters.at("taken"), 1U);
  EXPECT_EQ(outcome.actors.at(ActorId(0)).seen[0], 7);
  const StateHistory<Relay::Actor>& history = outcome.history;
  EXPECT_EQ(*history.at(ActorId(0), {4})->total, 0);
  const Speculation& speculation = outcome.speculation;
  EXPECT_LE(speculation.rollbacks, speculation.events_undone);
  ASSERT_EQ(outputs.size(), 1U);
  EXPECT_TRUE(outputs[0].time == Instant{5} && outputs[0].actor == ActorId(0) &&
              outputs[0].label == "total" && outputs[0].value.text == "7");
}

}  // namespace v1_parallel

namespace v1_queueing {

using namespace simcheck::queueing;

/// A job every 2, served in 1.
Network steady() {
  Network network;
  const auto job = network.add_class("Job", ClassKind::open);
  const auto source = network.add_node("In", NodeKind::source);
  const auto desk = network.add_queue("Desk", Scheduling::fcfs, 1);
  network.chain(job, {source, desk});
  network.link(job, desk, network.add_node("Out", NodeKind::sink), 1);
  network.at(source, job).time = law::deterministic(2);
  network.at(desk, job).time = law::deterministic(1);
  return network;
}

struct Desk : NetworkModel {
  Desk()
      : NetworkModel(steady(), ModelOptions{.seed = 1, .max_steps = 10, .may_deadlock = false}) {}
  void check(simcheck::Check& check) const { check.always("no-line", jobs_at(1, 0) <= 1); }
};
SIMCHECK_TEST(Desk, "v1-desk");

TEST(Version1, Simulation) {
  const Results results =
      simulate(steady(), Options{.seed = 1,
                                 .completions = 4000,
                                 .replications = 2,
                                 .threads = 1,
                                 .confidence = 0.9,
                                 .batching = Batching::plain,
                                 .max_jobs = 9,
                                 .busy_periods = {BusyPeriod{.nodes = {1}, .order = 1}}});
  const Row& row = results.row("Desk", "Job");
  const Estimate& load = row[Metric::utilisation];
  const Counts& counts = row.counts;
  const History& history = results.history;
  const std::vector<Interval>& intervals = row.intervals;
  EXPECT_EQ(results.ending, Ending::finished);
  EXPECT_NEAR(load.mean, 0.5, 0.01);
  EXPECT_NEAR(results.busy_periods.at(0).mean, 1, 1e-9);
  EXPECT_EQ(counts.completions, results.completions);
  EXPECT_EQ(history.times.size(), history.curves.at(0).queue_length.size() + 1);
  EXPECT_TRUE(intervals.empty() && results.warnings.empty());
  EXPECT_THROW(read_network(""), simcheck::InputError);
}

TEST(Version1, NetworksArePlainData) {
  Network network = steady();
  const JobClass& closed = network.classes.at(network.add_closed_class("Closed", 2, 1));
  EXPECT_TRUE(closed.removal == Removal::random && closed.deadline == never);
  Node& node = network.nodes[1];
  EXPECT_TRUE(node.capacity == unlimited && node.polling == Polling::exhaustive &&
              node.replacement == Replacement::rr);
  node.class_dependence = CountTable{.entries = {{{1, 0}, {1, 1}}}, .cutoffs = {1, 0}};
  node.modes = {Mode{.name = "fire", .inputs = {Arc{.node = 1, .job_class = 0, .count = 1}}}};
  Visit& visit = network.at(1, 0);
  EXPECT_TRUE(visit.routing == Routing::probabilities && visit.when_full == WhenFull::unset);
  visit.links = {Link{.node = 2, .job_class = 0, .weight = 1}};
  visit.balking = {Balking{.least = 1, .most = 2, .probability = 0.5}};
  network.regions = {Region{.name = "all", .nodes = {1}, .max_jobs = 3}};
  EXPECT_THROW(simulate(network), simcheck::InputError);  // The closed class has no route.
}

TEST(Version1, LawsHaveTheirMeans) {
  using namespace law;
  const Matrix slow = {{-0.5}};
  const Matrix back = {{0.5}};
  for (const Law& time : {deterministic(2),
                          exponential(0.5),
                          uniform(1, 3),
                          erlang(2, 1),
                          hyperexponential({0.5, 0.5}, {1, 1.0 / 3}),
                          coxian({1, 1}, {0, 1}),
                          phase_type({1}, slow),
                          matrix_exponential({1}, slow),
                          law::gamma(4, 0.5),
                          weibull(1, 2),
                          pareto(2, 1),
                          geometric(0.5),
                          binomial(4, 0.5),
                          poisson(2),
                          discrete_uniform(1, 3),
                          zipf(0, 3),
                          discrete({0.5, 0.5}, {1, 3}),
                          map(slow, back),
                          mmpp2(0.5, 0.5, 1, 1),
                          discrete_map({{0.5}}, back),
                          marked_map(slow, {back}),
                          batch_map(slow, {back}),
                          rational_process(slow, back),
                          trace({1, 3})}) {
    EXPECT_NEAR(time.mean(), 2, 1e-9);
  }
  const Segments day = {.breakpoints = {0, 1}, .cyclic = true};
  for (const Law& time :
       {immediate(), lognormal(0, 1), bernoulli(0.5), varying_poisson(day, {1}),
        varying_map(day, {slow}, {back}), varying_phase_type(day, {{1}}, {slow})}) {
    EXPECT_TRUE(time);
  }
}

}  // namespace v1_queueing
