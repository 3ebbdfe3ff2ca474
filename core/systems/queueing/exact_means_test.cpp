// Networks whose means are known from closed forms, mean value analysis or their Markov chains.

#include <simcheck/core/systems/queueing/test_means.hpp>

namespace simcheck::queueing::detail::test {
namespace {

Law variable_service() { return law::hyperexponential({0.8, 0.2}, {2, 1.0 / 3}); }

OneStation two_classes(Scheduling scheduling, int second_priority = 1) {
  OneStation net(rate(0.4), rate(2), scheduling);
  net.add(rate(0.3), rate(1), second_priority);
  net.visit(1).weight = 4;
  return net;
}

/// Closed classes A, B and so on that go round the nodes Think, Q and Q2, as far as means are
/// given.
Network cycle(Scheduling scheduling, const std::vector<std::size_t>& populations,
              const Matrix& means) {
  Network net;
  net.add_node("Think", NodeKind::delay);
  net.add_queue("Q", scheduling);
  if (means[0].size() > 2) net.add_queue("Q2", scheduling);
  for (std::size_t r = 0; r < populations.size(); ++r) {
    net.add_closed_class(r == 0 ? "A" : "B", populations[r], 0);
    for (std::size_t node = 0; node < net.nodes.size(); ++node) {
      net.at(node, r).time = rate(1 / means[r][node]);
      net.link(r, node, (node + 1) % net.nodes.size());
    }
  }
  return net;
}

TEST(ExactMeans, MarkovianQueues) {
  const OneStation mm1(rate(3), rate(5));
  expect_means(mm1, {{qlen, 1.5},
                     {resp, 0.5},
                     {util, 0.6},
                     {tput, 3},
                     {Metric::arrival_rate, 3},
                     {tput, 3, "A", "In"}});
  Probe::expect(mm1, {{Probe::p_empty, 0.4}, {Probe::p_longer_than_1, 0.1353352832}});

  const OneStation mmc(rate(4), rate(2), S::fcfs, 3);
  expect_means(mmc, {{qlen, 2.888888889}, {resp, 0.7222222222}, {util, 2.0 / 3}, {tput, 4}});
  Probe::expect(mmc, {{Probe::p_wait, 4.0 / 9}});
  expect_means(OneStation(rate(4), rate(2), S::ps, 3), {{qlen, 2.888888889}, {util, 2.0 / 3}});
  expect_means(OneStation(rate(4), rate(2), S::fb, 3), {{qlen, 2.888888889}, {util, 2.0 / 3}});

  const OneStation infinite(rate(4), rate(1 / 1.5), S::inf);
  expect_means(infinite, {{qlen, 6}, {resp, 1.5}, {util, 6}, {tput, 4}});
  Probe::expect(infinite, {{Probe::p_empty, 0.002478752177}}, 20'000);

  expect_means(OneStation(law::mmpp2(0.2, 1.5, 0.1, 0.3), rate(1)), {{qlen, 2.278682635},
                                                                     {resp, 4.340347876},
                                                                     {util, 0.525},
                                                                     {tput, 0.525},
                                                                     {tput, 0.525, "A", "In"}});
}

TEST(ExactMeans, FiniteCapacity) {
  OneStation mm1k(rate(9), rate(10));
  mm1k.station().capacity = 11;
  expect_means(mm1k, {{qlen, 4.276903649},
                      {resp, 0.4969440599},
                      {util, 0.8606408637},
                      {tput, 8.606408637},
                      {Metric::drop_rate, 9 * 0.04373237362},
                      {Metric::arrival_rate, 9}});
  OneStation erlang_b(rate(2), det(1), S::fcfs, 3);
  erlang_b.visit().capacity = 3;
  expect_means(erlang_b, {{qlen, 1.578947368},
                          {resp, 1},
                          {util, 0.5263157895},
                          {tput, 1.578947368},
                          {Metric::drop_rate, 2 * 0.2105263158}});
}

TEST(ExactMeans, OrdersWithoutPreemptionDifferOnlyInTheSecondMoment) {
  struct Case {
    Law service;
    double wait;
    std::array<double, 3> wait2;
  };
  for (const Case& mg1 : {Case{det(1), 0.75, {1.625, 2.321428571, 4.0625}},
                          Case{law::erlang(3, 3), 1, {3.111111111, 4.444444444, 7.777777778}},
                          Case{variable_service(), 3, {34.5, 49.28571429, 86.25}}}) {
    for (std::size_t i = 0; i < 3; ++i) {
      const OneStation net(rate(0.6), mg1.service, std::array{S::fcfs, S::siro, S::lcfs}[i]);
      expect_means(net,
                   {{qlen, 0.6 * (mg1.wait + 1)}, {resp, mg1.wait + 1}, {util, 0.6}, {tput, 0.6}});
      Probe::expect(net, {{Probe::wait, mg1.wait}, {Probe::wait2, mg1.wait2[i]}});
    }
  }
}

TEST(ExactMeans, DisciplinesUnderVariableService) {
  for (const auto& [scheduling, response] :
       std::initializer_list<std::pair<S, double>>{{S::ps, 2.5},
                                                   {S::lcfspr, 2.5},
                                                   {S::lps, 3.353782291},
                                                   {S::sjf, 2.649588896},
                                                   {S::ljf, 6.325624682},
                                                   {S::srpt, 1.574701727},
                                                   {S::psjf, 1.692076595},
                                                   {S::fb, 2.21162468},
                                                   {S::lrpt, 10}}) {
    OneStation net(rate(0.6), variable_service(), scheduling);
    net.station().limit = 2;
    expect_means(net, {{resp, response}, {qlen, 0.6 * response}, {util, 0.6}, {tput, 0.6}});
    if (scheduling == S::ps) Probe::expect(net, {{Probe::p_empty, 0.4}});
  }
  expect_means(OneStation(rate(0.5), law::erlang(2, 2), S::lcfspi),
               {{qlen, 1.285714286}, {resp, 2.571428571}, {tput, 0.5}});
}

TEST(ExactMeans, TwoClasses) {
  const auto expect_responses = [](const Network& net, double first, double second) {
    expect_means(net, {{resp, first},
                       {resp, second, "B"},
                       {qlen, 0.4 * first},
                       {qlen, 0.3 * second, "B"},
                       {util, 0.2},
                       {util, 0.3, "B"}});
  };
  expect_responses(two_classes(S::hol), 1, 2);
  expect_responses(two_classes(S::sept, 0), 1, 2);
  expect_responses(two_classes(S::lept, 0), 1.642857143, 1.571428571);
  for (const S scheduling :
       {S::fcfsprprio, S::fcfspiprio, S::lcfsprprio, S::lcfspiprio, S::psprio}) {
    expect_responses(two_classes(scheduling), 0.625, 2.25);
  }
  expect_responses(two_classes(S::dps), 1.409090909, 1.727272727);
  expect_responses(two_classes(S::gps), 1.449384519, 1.70041032);
}

TEST(ExactMeans, PassAndSwap) {
  OneStation net(rate(1.2), {}, S::pas);
  net.add(rate(0.8), {});
  net.station().capacity = 5;
  net.station().total_rates = {{{{1, 0}, {2}}, {{0, 1}, {1.5}}, {{1, 1}, {2.5}}}, {1, 1}};
  for (const bool swaps : {false, true}) {
    if (swaps) net.station().swaps = {{0, 1}};
    expect_means(
        net,
        {{qlen, 1.24470434}, {qlen, 1.040780803, "B"}, {Metric::drop_rate, 1.2 * 0.1226653516}});
  }
  Probe::expect(net, {{Probe::p_empty, 0.1739305006}});
}

TEST(ExactMeans, Polling) {
  OneStation net(S::polling);
  for (std::size_t r = 0; r < 3; ++r) net.visit(net.add(rate(0.15), rate(1))).switchover = det(0.5);
  Probe::expect(net, {{Probe::switchover_rate, 3 / 2.727272727}});
  for (const auto& [polling, response] :
       {std::pair{Polling::exhaustive, 2.977272727}, std::pair{Polling::gated, 3.386363636},
        std::pair{Polling::limited, 5.038461538}}) {
    net.station().polling = polling;
    expect_means(net,
                 {{resp, response}, {resp, response, "B"}, {resp, response, "C"}, {util, 0.15}});
  }
}

TEST(ExactMeans, Impatience) {
  OneStation erlang_a(rate(3), rate(1), S::fcfs, 2);
  erlang_a.visit().patience = rate(0.5);
  expect_means(erlang_a, {{qlen, 4.15367719},
                          {util, 0.9231614048},
                          {tput, 1.84632281},
                          {Metric::renege_rate, 1.15367719}});

  OneStation balking(rate(1.5), rate(1));
  balking.visit().balking = {{2, 4, 0.5}, {5}};
  expect_means(balking, {{qlen, 2.412189616},
                         {util, 0.8844243792},
                         {tput, 0.8844243792},
                         {resp, 2.727411945},
                         {Metric::balk_rate, 1.5 * 0.4103837472}});

  OneStation retrial(rate(0.6), rate(1));
  retrial.station().capacity = 1;
  retrial.visit().retrial = rate(0.5);
  expect_means(
      retrial,
      {{Metric::orbit, 2.7}, {qlen, 0.6}, {util, 0.6}, {tput, 0.6}, {resp, 5.5, "A", "Out"}});
}

TEST(ExactMeans, SetupAndBreakdown) {
  OneStation setup(rate(0.5), rate(1));
  setup.visit().setup = rate(0.5);
  setup.visit().delay_off = rate(1);
  expect_means(setup, {{resp, 3.6}, {qlen, 1.8}, {util, 0.5}});
  setup.visit().delay_off = law::immediate();
  expect_means(setup, {{resp, 4}});

  OneStation breakdown(rate(0.5), rate(1));
  breakdown.station().up_time = rate(0.1);
  breakdown.station().down_time = rate(0.4);
  expect_means(breakdown, {{qlen, 2.333333333}, {resp, 4.666666667}, {tput, 0.5}});
  Probe::expect(breakdown, {{Probe::p_up, 0.8}});
  breakdown.visit().time_while_down = rate(0.25);
  expect_means(breakdown, {{qlen, 1.696419527}});
}

TEST(ExactMeans, OpenNetworks) {
  OneStation jackson(rate(1), rate(3));
  const std::size_t q2 = jackson.append(OneStation::q, "Q2", NodeKind::queue, rate(2));
  jackson.visit().links = {{OneStation::q, 0, 0.2}, {q2, 0, 0.8}};
  jackson.at(q2, 0).links = {{OneStation::q, 0, 0.25}, {OneStation::out, 0, 0.75}};
  expect_means(jackson, {{qlen, 1.25},
                         {qlen, 2, "A", "Q2"},
                         {tput, 5.0 / 3},
                         {tput, 4.0 / 3, "A", "Q2"},
                         {resp, 0.75},
                         {resp, 1.5, "A", "Q2"},
                         {util, 5.0 / 9},
                         {util, 2.0 / 3, "A", "Q2"},
                         {resp, 3.25, "A", "Out"}});

  OneStation region(rate(1), rate(1.5));
  region.append(OneStation::q, "Q2", NodeKind::queue, rate(1.25));
  region.regions = {
      {.name = "R", .nodes = {OneStation::q, q2}, .max_jobs = 4, .dropped_classes = {0}}};
  expect_means(region, {{qlen, 0.9135193566},
                        {qlen, 1.235361933, "A", "Q2"},
                        {Metric::drop_rate, 0.2057333064},
                        {tput, 0.7942666936}});
}

TEST(ExactMeans, ClosedNetworks) {
  expect_means(cycle(S::fcfs, {5}, {{2, 0.5, 0.4}}), {{tput, 1.366101347},
                                                      {qlen, 2.732202694, "A", "Think"},
                                                      {qlen, 1.341367896},
                                                      {qlen, 0.9264294106, "A", "Q2"},
                                                      {util, 0.6830506734},
                                                      {resp, 0.9818948638}});
  for (const S scheduling : {S::ps, S::lcfspr}) {
    expect_means(cycle(scheduling, {3, 2}, {{1, 0.2, 0.4}, {2, 0.6, 0.3}}),
                 {{tput, 1.395890683},
                  {tput, 0.5422708592, "B"},
                  {qlen, 1.395890683, "A", "Think"},
                  {qlen, 0.5241378141},
                  {qlen, 1.079971503, "A", "Q2"},
                  {qlen, 1.084541718, "B", "Think"},
                  {qlen, 0.5538781405, "B"},
                  {qlen, 0.3615801411, "B", "Q2"}});
  }
  Network switching = cycle(S::ps, {4, 0}, {{1, 0.25}, {2, 1}});
  switching.at(1, 0).links = {{0, 0, 0.6}, {0, 1, 0.4}};
  switching.at(1, 1).links = {{0, 0}};
  expect_means(switching, {{qlen, 1.261136883, "A", "Think"},
                           {qlen, 1.008909506, "B", "Think"},
                           {qlen, 0.6653667734},
                           {qlen, 1.064586837, "B"},
                           {tput, 1.261136883},
                           {tput, 0.5044547532, "B"}});
}

TEST(ExactMeans, LoadAndClassDependence) {
  Network by_load = cycle(S::fcfs, {6}, {{2, 1}});
  by_load.nodes[1].load_dependence = {1, 1.5, 1.8, 2};
  expect_means(by_load, {{qlen, 2.807554542}, {tput, 1.596222729}, {resp, 1.758873929}});
  Probe::expect(by_load, {{Probe::p_empty, 0.04689026376}});

  Network by_class = cycle(S::ps, {3, 2}, {{1, 0.5}, {2, 1}});
  for (std::size_t a = 0; a <= 3; ++a) {
    for (std::size_t b = 0; b <= 2; ++b) {
      const auto over = [all = static_cast<double>(a + b)](std::size_t own) {
        return own == 0 ? 0 : all / static_cast<double>(own);
      };
      by_class.nodes[1].class_dependence.entries[{a, b}] = {over(a), over(b)};
    }
  }
  expect_means(by_class,
               {{qlen, 1.421052632}, {qlen, 0.8, "B"}, {tput, 1.578947368}, {tput, 0.6, "B"}});
}

TEST(ExactMeans, BlockingWithTheRuleAtEitherEnd) {
  for (const std::size_t end : {0U, 1U}) {
    Network net = cycle(S::fcfs, {4}, {{1, 1.25}});
    net.nodes[0].kind = NodeKind::queue;
    net.nodes[1].capacity = 2;
    net.at(end, 0).when_full = WhenFull::block_after_service;
    expect_means(
        net,
        {{tput, 0.6612466125}, {Metric::blocked, 0.3387533875, "A", "Think"}, {qlen, 1.775067751}});
    net.at(end, 0).when_full = WhenFull::block_before_service;
    expect_means(net, {{tput, 0.5901639344}, {qlen, 1.147540984}});
  }
}

TEST(ExactMeans, Signals) {
  OneStation net(rate(1), rate(2));
  const std::size_t signal = net.add(rate(0.5), {}, 0, ClassKind::negative_signal);
  const std::size_t q2 = net.append(OneStation::q, "Q2", NodeKind::queue, rate(1.5));
  net.visit().links = {{q2, 0, 0.7}, {q2, signal, 0.3}};
  const std::size_t second_source = net.add_node("In2", NodeKind::source);
  net.at(second_source, 0).time = rate(0.2);
  net.link(0, second_source, q2);
  expect_means(net, {{qlen, 2.0 / 3},
                     {qlen, 0.7755102041, "A", "Q2"},
                     {util, 0.4},
                     {util, 0.4367816092, "A", "Q2"},
                     {tput, 0.8},
                     {tput, 0.6551724138, "A", "Q2"},
                     {Metric::removal_rate, 0.2}});

  OneStation catastrophe(rate(1.2), rate(1));
  catastrophe.add(rate(0.2), {}, 0, ClassKind::catastrophe);
  expect_means(catastrophe, {{qlen, 2.449489743}, {util, 0.7101020514}, {tput, 0.7101020514}});
}

TEST(ExactMeans, ForkJoin) {
  OneStation net(rate(0.5), rate(1));
  const std::size_t fork = net.append(OneStation::in, "Fork", NodeKind::fork);
  const std::size_t q2 = net.append(fork, "Q2", NodeKind::queue, rate(1));
  const std::size_t join = net.append(q2, "Join", NodeKind::join);
  net.link(0, fork, OneStation::q);
  net.visit().links = {{join}};
  expect_means(net, {{resp, 2.875, "A", "Out"},
                     {qlen, 1},
                     {qlen, 1, "A", "Q2"},
                     {qlen, 0.875, "A", "Join"},
                     {tput, 0.5, "A", "Join"}});
}

TEST(ExactMeans, Caches) {
  OneStation net(rate(1), {});
  net.station() = {.name = "Q",
                   .kind = NodeKind::cache,
                   .visits = net.station().visits,
                   .items = 5,
                   .lists = {2}};
  net.visit().popularity = law::zipf(1, 5);
  net.visit().hit_class = net.add({}, {});
  net.visit().miss_class = 0;
  for (const Replacement strategy :
       {Replacement::lru, Replacement::fifo, Replacement::sfifo, Replacement::rr}) {
    net.station().replacement = strategy;
    const double hit = strategy == Replacement::lru ? 0.5188845638 : 0.503649635;
    expect_means(net, {{Metric::hit_ratio, hit}, {tput, hit, "B", "Out"}});
  }

  // With two lists of one, item i below item j has a probability proportional to p_i * p_j^2.
  double hits = 0;
  double total = 0;
  for (int i = 1; i <= 5; ++i) {
    for (int j = 1; j <= 5; ++j) {
      const double weight = i == j ? 0 : 1.0 / (i * j * j);
      hits += weight * ((1.0 / i) + (1.0 / j)) * 60 / 137;
      total += weight;
    }
  }
  net.station().lists = {1, 1};
  for (const Replacement strategy : {Replacement::fifo, Replacement::rr}) {
    net.station().replacement = strategy;
    expect_means(net, {{Metric::hit_ratio, hits / total}});
  }
}

TEST(ExactMeans, PetriNet) {
  enum : std::uint8_t { idle, choice, left, right, transition };
  Network net;
  for (const char* name : {"Idle", "Choice", "Left", "Right"}) net.add_node(name, NodeKind::place);
  net.add_closed_class("A", 3, idle);
  std::vector<Mode>& modes = net.nodes[net.add_node("T", NodeKind::transition)].modes;
  modes = {{.name = "start",
            .time = rate(1),
            .servers = unlimited,
            .inputs = {{idle}},
            .outputs = {{choice}}},
           {.name = "to left", .weight = 3, .inputs = {{choice}}, .outputs = {{left}}},
           {.name = "to right", .inputs = {{choice}}, .outputs = {{right}}},
           {.name = "outranked",
            .priority = 0,
            .weight = 100,
            .inputs = {{choice}},
            .outputs = {{idle}}},
           {.name = "end left", .time = rate(2), .inputs = {{left}}, .outputs = {{idle}}},
           {.name = "end right", .time = rate(1), .inputs = {{right}}, .outputs = {{idle}}}};
  expect_means(net, {{qlen, 1.574621485, "A", "Idle"},
                     {qlen, 0.9019466474, "A", "Left"},
                     {qlen, 0.5234318673, "A", "Right"}});
  modes.back().inhibitors = {{left}};
  expect_means(net, {{qlen, 1.378114843, "A", "Idle"},
                     {qlen, 0.72156013, "A", "Left"},
                     {qlen, 0.9003250271, "A", "Right"}});
}

TEST(ExactMeans, SlottedRunsOfAnySlotLength) {
  OneStation net(law::geometric(0.3), law::geometric(0.5));
  expect_means(net, {{resp, 3.5}, {qlen, 1.05}, {util, 0.6}, {tput, 0.3}}, {.slot = 1});
  net.station().capacity = 1;
  for (const double slot : {1.0, 0.1})
    expect_means(net, {{Metric::drop_rate, 0.3 * 0.2307692308}}, {.slot = slot});
}

TEST(ExactMeans, BusyPeriods) {
  const Results results = simulate(OneStation(rate(1.2), rate(1), S::fcfs, 2),
                                   {.busy_periods = {{{1}, {}, 1}, {{1}, {}, 2}, {{1}, 0, 3}}});
  for (std::size_t i = 0; i < 3; ++i)
    expect_agreement(results.busy_periods[i], i == 0 ? 2.5 : 1.25, "order");
  const OneStation mg1(rate(0.6), law::erlang(3, 3));
  expect_agreement(simulate(mg1, {.busy_periods = {{{1}}}}).busy_periods[0], 2.5, "M/G/1");
  Probe::expect(mg1, {{Probe::busy2, 20.83333333}});
}

TEST(ExactMeans, Transient) {
  OneStation net(rate(2), rate(1));
  net.station().capacity = 3;
  const Row row = simulate(net, {.horizon = 2, .replications = 1000}).row("Q", "A");
  expect_agreement(row[qlen], 1.231254072, "from 0 to 2");
  ASSERT_EQ(row.intervals.size(), 100U);
  // An interval of 0.02 is short beside the standard error.
  expect_agreement(row.intervals[49].queue_length, 1.362889958, "just before 1");

  const Layout layout(net);
  for (const auto& [time, exact] :
       {std::pair{0.5, 0.8165082376}, {1, 1.362889958}, {2, 1.929150169}, {5, 2.249821901}}) {
    estimation::Sample counts;
    for (std::size_t replication = 0; replication < 2000; ++replication) {
      Simulation simulation(layout, {.replication = replication});
      simulation.start();
      while (simulation.calendar().next_time() <= time) simulation.step();
      counts.add(static_cast<double>(simulation.element(1).occupancy()));
    }
    expect_agreement(counts.estimate(0.95), exact, "at an instant");
  }
}

}  // namespace
}  // namespace simcheck::queueing::detail::test
