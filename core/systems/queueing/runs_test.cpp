#include <filesystem>
#include <fstream>
#include <sstream>

#include <simcheck/core/codec/scratch.hpp>
#include <simcheck/core/systems/queueing/estimation/experiment.hpp>
#include <simcheck/core/systems/queueing/estimation/log_writer.hpp>
#include <simcheck/core/systems/queueing/test_networks.hpp>

namespace simcheck::queueing::detail::test {
namespace {

using namespace estimation;

Times numbers_of(const Results& results) {
  Times numbers = {results.time, static_cast<double>(results.completions)};
  for (const Estimate& estimate : results.row("Q", "A").metrics) {
    if (!std::isnan(estimate.mean))
      numbers.insert(numbers.end(), {estimate.mean, estimate.half_width});
  }
  return numbers;
}

TEST(Statistics, IntervalsCoverTheTrueMeanAsOftenAsTheyClaim) {
  const OneStation mm1(rate(0.5), rate(1));
  std::array<int, 3> covered{};
  for (std::uint64_t seed = 1; seed <= 400; ++seed) {
    const Row row =
        simulate(mm1, {.seed = seed, .completions = 20'000, .threads = 1}).row("Q", "A");
    for (std::size_t i = 0; i < 3; ++i) {
      if (std::abs(row.metrics[i].mean - Times{1, 0.5, 2}[i]) <= row.metrics[i].half_width)
        ++covered[i];
    }
  }
  for (const int count : covered) {
    EXPECT_GE(count, 364);
    EXPECT_LE(count, 392);
  }
}

TEST(Statistics, Mser5CutsAWarmUpAndNoMore) {
  Times values(100);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = (i < 12 ? 50 : 1) + static_cast<double>(i % 2);
  EXPECT_EQ(warm_up_by_mser5(values), 15U);
  EXPECT_EQ(warm_up_by_mser5(std::span(values).first(19)), 0U);
  EXPECT_EQ(warm_up_by_mser5(Times(100, 3)), 0U);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(i);
  EXPECT_EQ(warm_up_by_mser5(values), 45U) << "less than half";
}

TEST(Statistics, BatchMeansByHand) {
  // A hundred intervals of length 1, of which the first fifty have the value 0 and the rest 2.
  Series area;
  Series time;
  for (std::size_t i = 0; i <= 100; ++i) {
    time.record(i, static_cast<double>(i));
    area.record(i, 2 * std::max(static_cast<double>(i) - 50, 0.0));
  }
  const Estimate plain = ratio_of(area, time, {0, 100, Batching::plain});
  EXPECT_EQ(plain.mean, 1);
  EXPECT_NEAR(plain.half_width, 2.262157 * std::sqrt(10.0 / 9 / 10), 1e-6);
  // Of 19 overlapping batches, 18 deviate by 1. There are 12 degrees of freedom.
  EXPECT_NEAR(ratio_of(area, time, {0, 100}).half_width, 2.178813 * std::sqrt(10.0 / 90 * 18 / 19),
              1e-6);
  EXPECT_TRUE(std::isnan(ratio_of(area, time, {1, 100}).half_width));
}

TEST(Runs, TheWarmUpOfAClosedNetworkIsCutAndKeptForPlots) {
  Network net;
  const std::size_t start = net.add_queue("Start");
  const std::size_t q = net.add_queue("Q");
  net.add_closed_class("A", 5000, start);
  net.at(start, 0).time = rate(2);
  net.at(q, 0).time = rate(1);
  net.chain(0, {start, q, start});
  const Results results = simulate(net, {.completions = 100'000});
  expect_agreement(results.row("Start", "A")[Metric::queue_length], 1,
                   "after the backlog has drained");
  const History& history = results.history;
  EXPECT_GT(history.warm_up, 4500) << "it drains by one job in a unit of time";
  EXPECT_LT(history.warm_up, history.times.back() / 2);
  ASSERT_EQ(history.times.size(), 1001U);
  ASSERT_EQ(history.curves.size(), 2U);
  EXPECT_NEAR(history.curves[0].queue_length[0] + history.curves[1].queue_length[0], 5000, 1e-6);
}

TEST(Runs, ReplicationsAgreeOnAnyNumberOfThreadsAndThroughBytes) {
  const OneStation net(rate(0.5), rate(1));
  Options options{.seed = 7, .completions = 7001, .replications = 5, .threads = 1};
  const Results alone = simulate(net, options);
  EXPECT_EQ(alone.completions, 5 * 1401U);
  options.threads = 3;
  expect_times(numbers_of(simulate(net, options)), numbers_of(alone));

  const Experiment experiment(net, options);
  Merger merger(experiment);
  Sample lengths;
  for (std::size_t index = 0; index < 5; ++index) {
    const std::string bytes = pack(experiment.replicate(index));
    std::string_view rest = bytes;
    const Results one = unpack(rest);
    lengths.add(one.row("Q", "A")[Metric::queue_length].mean);
    merger.add(one);
  }
  expect_times(numbers_of(merger.finish()), numbers_of(alone));
  EXPECT_NEAR(alone.row("Q", "A")[Metric::queue_length].half_width,
              2.776445 * std::sqrt(lengths.squared_deviations() / 4 / 5), 1e-6);
  EXPECT_EQ(simulate(net, {.completions = 10, .replications = 2}).completions, 2000U);
}

TEST(Runs, AnUnstableNetworkIsWarnedOfAndStopsAtTheLimit) {
  const Results warned = simulate(OneStation(rate(1.2), rate(1)), {.completions = 20'000});
  EXPECT_EQ(warned.ending, Ending::finished);
  ASSERT_EQ(warned.warnings.size(), 2U);
  expect_mention(warned.warnings[0], "is 1.2");
  expect_mention(warned.warnings[1], "kept growing");

  const Results stopped = simulate(OneStation(rate(100), rate(1)), {.max_jobs = 500});
  EXPECT_EQ(stopped.ending, Ending::job_limit);
  EXPECT_EQ(stopped.row("Q", "A").present, 501U);

  OneStation flood(det(1), det(1));
  flood.at(OneStation::in, 0).batch = det(1e9);
  EXPECT_EQ(simulate(flood, {.max_jobs = 500}).ending, Ending::job_limit);
  EXPECT_EQ(simulate(OneStation(at_times({1}), det(1))).ending, Ending::exhausted);
}

TEST(Runs, ADeadlockSaysWhoWaitsForWhomEvenWhileArrivalsGoOn) {
  for (const WhenFull rule : {WhenFull::block_after_service, WhenFull::block_before_service}) {
    for (const Law& arrivals : {at_times({1, 2}), det(1)}) {
      OneStation net(arrivals, det(1));
      const std::size_t q2 = net.append(OneStation::q, "Q2", NodeKind::queue, det(5));
      net.at(q2, 0).links = {{OneStation::q}};
      net.station().capacity = net.nodes[q2].capacity = 1;
      net.at(q2, 0).when_full = rule;
      const Results results = simulate(net);
      EXPECT_EQ(results.ending, Ending::deadlock);
      ASSERT_GE(results.deadlock.size(), 2U);
      EXPECT_EQ(results.deadlock[0], "1 job waits on a server of \"Q\" for room at \"Q2\"");
      EXPECT_EQ(results.deadlock[1], "1 job waits on a server of \"Q2\" for room at \"Q\"");
    }
  }
}

TEST(Runs, RefuseWhatTheyCannotSimulate) {
  using Net = OneStation;
  const std::vector<std::pair<void (*)(Net&, Options&), const char*>> cases = {
      {[](Net& net, Options&) { net.visit().links[0].weight = 0.9; },
       "node \"Q\": class \"A\": the routing probabilities sum to 0.9"},
      {[](Net& net, Options&) { net.visit().links[0].node = 9; }, "node 9, which is not there"},
      {[](Net& net, Options&) { net.visit().links.clear(); }, "no route"},
      {[](Net& net, Options&) { net.visit().time = {}; }, "service is disabled"},
      {[](Net& net, Options&) { net.station().servers = 0; }, "number of servers"},
      {[](Net& net, Options&) { net.station().name = "In"; }, "used twice"},
      {[](Net& net, Options&) { net.visit().setup = det(1); }, "needs a delay-off"},
      {[](Net& net, Options&) { net.station().scheduling = Scheduling::pas; }, "finite capacity"},
      {[](Net& net, Options&) { net.at(Net::in, 0).time = law::immediate(); }, "always 0"},
      {[](Net& net, Options&) {
         net.station().scheduling = Scheduling::ps;
         net.visit().time = law::varying_phase_type({{0, 1}}, {{1}}, {{{-1}}});
       },
       "PHt service is not implemented under PS"},
      {[](Net& net, Options&) {
         const std::size_t closed = net.add_closed_class("C", 2, Net::q);
         net.visit(closed).time = det(1);
         net.link(closed, Net::q, Net::q);
         net.station().capacity = 1;
       },
       "give a blocking rule"},
      {[](Net& net, Options&) {
         const std::size_t router = net.append(Net::q, "R", NodeKind::router);
         net.at(router, 0).links = {{router}};
       },
       "endless loop"},
      {[](Net&, Options& options) { options.slot = 1; }, "not a positive multiple of the slot"},
      {[](Net& net, Options& options) {
         net.station().scheduling = Scheduling::ps;
         options.slot = 1;
       },
       "shared servers"},
      {[](Net& net, Options&) {
         net.nodes[net.append(Net::q, "L", NodeKind::logger)].file = "../x";
       },
       "no folder"},
  };
  for (const auto& [spoil, cause] : cases) {
    Net net(rate(1), rate(2));
    Options options{.replications = 2, .threads = 1};
    spoil(net, options);
    expect_mention(refusal_of([&] { simulate(net, options); }), cause);
  }
}

TEST(Runs, AnEndlessChainOfImmediateFiringsIsAnError) {
  OneStation net(det(1), {});
  net.station().kind = NodeKind::place;
  net.nodes[net.add_node("T", NodeKind::transition)].modes = {
      {.name = "again", .inputs = {{OneStation::q}}, .outputs = {{OneStation::q}}}};
  expect_mention(refusal_of([&] { simulate(net); }), "node \"T\", at time 1: more than");
}

TEST(Runs, ADeadMarkingIsADeadlockOnlyIfABudgetIsLeft) {
  Network net;
  net.add_closed_class("A", 2, net.add_node("Working", NodeKind::place));
  net.nodes[net.add_node("Fail", NodeKind::transition)].modes = {
      {.name = "once", .time = det(1), .inputs = {{0}}}};
  EXPECT_EQ(simulate(net, {.horizon = 5}).ending, Ending::finished);
  expect_mention(simulate(net).deadlock.at(0),
                 R"("Fail" waits for tokens in "Working", which has 0 of 1)");
}

TEST(Runs, ALoggerWritesANewFileAndNeverReplacesOne) {
  const simcheck::detail::codec::Scratch folder;
  OneStation net(at_times({1, 3}), det(1));
  net.nodes[net.append(OneStation::q, "=1+1", NodeKind::logger)].file = "seen.csv";
  const Options options{.horizon = 5, .log_folder = folder.path()};
  simulate(net, options);
  expect_mention(refusal_of([&] { simulate(net, options); }), "already exists");
  std::ostringstream text;
  text << std::ifstream(folder / "seen.csv").rdbuf();
  EXPECT_EQ(text.str(),
            "time,logger,job,class,since_same_class,since_any_class\n2,\"'=1+1\",1,A,2,2\n4,\"'=1+"
            "1\",2,A,2,2\n");

  net.nodes.back().file = "link.csv";
  std::filesystem::create_symlink(folder / "elsewhere", folder / "link.csv");
  expect_mention(refusal_of([&] { simulate(net, options); }), "already exists");
  EXPECT_EQ(csv_field("a,\"b\"\n"), "\"a,\"\"b\"\"\n\"");
}

}  // namespace
}  // namespace simcheck::queueing::detail::test
