// What LINE's and JMT's files mean. Each expected value is either exact, with its reason beside it,
// or a figure of JMT's own engine from 200,000 samples.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <string>
#include <vector>

#include <simcheck/core/systems/queueing/formats/read.hpp>
#include <simcheck/core/systems/queueing/simulate.hpp>

namespace simcheck::queueing::detail::test {
namespace {

using enum Metric;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

/// Sources, queues and a sink in a row, for classes A and B.
struct Line {
  explicit Line(const std::vector<double>& rates) {
    network.conventions = Conventions::jmt;
    path.push_back(network.add_node("In", NodeKind::source));
    for (std::size_t r = 0; r < rates.size(); ++r) network.add_class(std::string(1, "AB"[r]));
    for (std::size_t r = 0; r < rates.size(); ++r)
      network.at(0, r).time = law::exponential(rates[r]);
  }

  Node& add(const std::string& name, Scheduling scheduling = Scheduling::fcfs,
            std::size_t servers = 1) {
    path.push_back(network.add_queue(name, scheduling, servers));
    for (std::size_t r = 0; r < network.classes.size(); ++r)
      network.at(path.back(), r).time = law::exponential(1);
    return network.nodes.back();
  }

  void add_blocking(const std::string& name, std::size_t capacity) {
    Node& queue = add(name);
    queue.capacity = capacity;
    queue.visits[0].when_full = WhenFull::block_after_service;
  }

  Results run(std::uint64_t completions = 100'000) {
    path.push_back(network.add_node("Out", NodeKind::sink));
    for (std::size_t r = 0; r < network.classes.size(); ++r) network.chain(r, path);
    return simulate(network, {.seed = 1, .completions = completions});
  }

  Network network;
  std::vector<std::size_t> path;
};

/// Within four standard errors, and those must be small enough to tell.
void expect_mean(const Row& row, Metric metric, double expected) {
  EXPECT_NEAR(row[metric].mean, expected, 2 * row[metric].half_width) << row.node;
  EXPECT_LT(row[metric].half_width, 0.12 * expected) << row.node;
}

TEST(Jmt, ARegionAdmitsTheBestPriorityAndKeepsItsWaitToItself) {
  Line line({0.4, 0.4});
  line.network.classes[0].priority = -1;
  line.add("Q");
  line.network.regions.push_back({.name = "R", .nodes = {1}, .max_jobs = 1});
  const Results results = line.run();
  // Cobham's formula for priorities without preemption.
  expect_mean(results.row("Out", "A"), response_time, 1 + (0.8 / 0.6));
  expect_mean(results.row("Out", "B"), response_time, 1 + (0.8 / 0.6 / 0.2));
  expect_mean(results.row("Q", "B"), response_time, 1);
}

TEST(Jmt, WhatTheCapOfOneServerCutsOffGoesToTheOtherJobs) {
  for (const Scheduling scheduling : {Scheduling::gps, Scheduling::dps}) {
    Line line({0.3, 1.2});
    line.add("Q", scheduling, 2).visits[0].weight = 100;
    // No server idles while a job has less than one, so the total is that of M/M/2.
    expect_mean(line.run().totals.at(1), queue_length, 1.5 / (1 - (0.75 * 0.75)));
  }
}

TEST(Jmt, AJobThatSharesAServerCanRenege) {
  Line line({0.9});
  line.add("Q", Scheduling::ps).visits[0].patience = law::exponential(0.5);
  const Results results = line.run();
  // JMT prints 1.85, because it counts the time before a completion again for each job that reneges
  // then. A plain simulation of its rule gives 1.844 when counted so, and otherwise this.
  expect_mean(results.row("Q", "A"), queue_length, 1.754);
  expect_mean(results.row("Q", "A"), throughput, 0.687);
}

TEST(Jmt, ABlockedSourceStops) {
  Line line({0.9});
  line.add_blocking("Q", 2);
  const Results results = line.run();
  // With the job that is blocked and the one that the source keeps, this is M/M/1/4.
  const double empty = 0.1 / (1 - std::pow(0.9, 5));
  expect_mean(results.row("Q", "A"), throughput, 1 - empty);
  expect_mean(results.row("In", "A"), throughput, 1 - empty);
  expect_mean(results.row("Q", "A"), queue_length,
              empty * (0.9 + (2 * 0.81) + (3 * 0.729) + (3 * 0.6561)));
}

TEST(Jmt, JobsBehindABlockedOneWaitAtARouterOrADelay) {
  for (const bool is_router : {true, false}) {
    Line line({0.6});
    line.add("Q1");
    line.add("R").kind = is_router ? NodeKind::router : NodeKind::delay;
    line.add_blocking("Q2", 1);
    const Results results = line.run(200'000);
    // Both queues are M/M/1. Of the second's jobs, all past the first two wait at R.
    expect_mean(results.row("Q1", "A"), queue_length, 1.5);
    expect_mean(results.row("Q2", "A"), queue_length, 0.6 + 0.36);
    expect_mean(results.row("R", "A"), queue_length, 0.54 + (is_router ? 0 : 0.6));
  }
}

TEST(Jmt, NobodyBalksWhenNobodyWaits) {
  Line line({0.9});
  line.add("Q").visits[0].balking = {{.probability = 0.5}};
  // Arrivals come at the full rate with 0 or 1 present, and at half of it with more.
  expect_mean(line.run().row("Q", "A"), throughput, 1 - (1 / (1.9 + (0.81 / 0.55))));
}

TEST(Jmt, FcfsprIgnoresPriorities) {
  Line line({0.4, 0.4});
  line.network.classes[0].priority = -1;
  line.add("Q", Scheduling::fcfspr);
  expect_mean(line.run().row("Q", "A"), queue_length, 2);
}

TEST(Jmt, AJobThatComesStraightBackCompetesForItsServer) {
  Network network{.conventions = Conventions::jmt};
  const std::size_t queue = network.add_queue("Q", Scheduling::lcfs);
  for (const char* name : {"A", "B"}) {
    const std::size_t r = network.add_closed_class(name, 1, queue);
    network.at(queue, r).time = law::deterministic(1);
    network.link(r, queue, queue);
  }
  EXPECT_EQ(simulate(network, {.horizon = 10}).row("Q", "A").counts.completions, 10U);
  network.conventions = Conventions::line;
  EXPECT_EQ(simulate(network, {.horizon = 10}).row("Q", "A").counts.completions, 5U);
}

// Pieces of a .jsimg file. JMT tells objects by their classes, and takes their parts by position.

std::string object(const std::string& type, const std::string& parts = "") {
  return fmt::format(R"(<subParameter classPath="jmt.{}">{}</subParameter>)", type, parts);
}
std::string value(const std::string& text) {
  return object("String", "<value>" + text + "</value>");
}
std::string parameter(const std::string& name, const std::string& parts) {
  return fmt::format(R"(<parameter classPath="jmt.{0}" name="{0}">{1}</parameter>)", name, parts);
}
std::string section(const std::string& name, const std::string& parameters = "") {
  return fmt::format(R"(<section className="{}">{}</section>)", name, parameters);
}
std::string times(const std::string& law, const std::string& parameters) {
  const std::string each = object("ServiceTimeStrategy", object(law) + object("Par", parameters));
  return parameter("ServiceStrategy", each + each);
}
std::string router(const std::string& strategy = object("RandomStrategy")) {
  return section("Router", parameter("RoutingStrategy", strategy + strategy));
}
std::string delay(const std::string& time) {
  return section("Delay", times("DeterministicDistr", value(time))) + router();
}

/// A job of class A comes at times 1, 2 and so on to X, which leads to Y and Z and those to J.
Network jsimg(const std::string& x, const std::string& y, const std::string& z,
              const std::string& j = router(), const std::string& more = "") {
  const std::string arrivals =
      object("ServiceTimeStrategy", object("DeterministicDistr") + object("Par", value("1")));
  std::string text =
      R"(<sim><userClass name="A" type="open"/><userClass name="B" type="open"/>)" + more;
  for (const auto& [name, sections] :
       {std::pair("I", section("RandomSource", parameter("ServiceStrategy", arrivals)) + router()),
        {"X", x},
        {"Y", y},
        {"Z", z},
        {"J", j},
        {"O", section("JobSink")}}) {
    text += fmt::format(R"(<node name="{}">{}</node>)", name, sections);
  }
  for (const char* ends : {"IX", "XY", "XZ", "YJ", "ZJ", "JO"})
    text += fmt::format(R"(<connection source="{}" target="{}"/>)", ends[0], ends[1]);
  return formats::read_jsimg(text + "</sim>", {});
}

TEST(Jsimg, WeightedRoundRobinIsInterleaved) {
  const std::string weights =
      object("Entry", value("Z") + value("20")) + object("Entry", value("Y") + value("30"));
  const Network network =
      jsimg(router(object("WeightedRoundRobinStrategy", object("Entries", weights))), delay("1"),
            delay("1"));
  std::vector<std::uint64_t> sent;
  for (const double until : {1, 2, 3, 4, 5, 6})
    sent.push_back(simulate(network, {.horizon = until}).row("Z", "A").counts.arrivals);
  EXPECT_THAT(sent, ElementsAre(0, 0, 1, 1, 2, 2));
}

TEST(Jsimg, TheShortestResponseTimeAmongEmptyStationsWins) {
  for (const char* strategy :
       {"ShortestResponseTimeRoutingStrategy", "FastestServiceRoutingStrategy"}) {
    const auto sent_to_z = [&](const char* time_at_y, const char* time_at_z) {
      return simulate(jsimg(router(object(strategy)), delay(time_at_y), delay(time_at_z)),
                      {.horizon = 100})
          .row("Z", "A")
          .counts.arrivals;
    };
    EXPECT_EQ(sent_to_z("0.5", "0.7"), 1U);
    EXPECT_EQ(sent_to_z("1.5", "1.7"), 50U);
  }
}

TEST(Jsimg, AForkSwitchesClassesAndTheJoinFollowsTheParent) {
  const auto branch = [](const char* node, const char* tasks) {
    return object("ClassJobNum",
                  value(node) + object("Classes", value("B")) + object("Numbers", value(tasks)));
  };
  const std::string strategy =
      object("MultiBranchClassSwitchFork", object("Array", branch("Y", "2") + branch("Z", "1")));
  const std::string fork = section("Fork", parameter("isSimplifiedFork", "<value>false</value>") +
                                               parameter("ForkStrategy", strategy));
  const std::string join =
      section("Join",
              parameter("JoinStrategy", object("PartialJoin", value("2")) + object("NormalJoin"))) +
      router();
  const Results results =
      simulate(jsimg(fork, delay("0.25"), delay("0.5"), join), {.horizon = 10.75});
  EXPECT_EQ(results.row("Y", "B").counts.completions, 20U);
  EXPECT_EQ(results.row("O", "A")[response_time].mean, 0.25);
}

TEST(Jsimg, PreemptiveServersTheNormalLawAndWhatIfFilesRun) {
  const std::string order = object("LCFSPRStrategy") + object("LCFSPRStrategy");
  const std::string queue =
      section("Queue", parameter("QueuePutStrategy", order)) +
      section("PreemptiveServer",
              times("Normal", value("0") + value("1")) + parameter("PreemptiveStrategy", order)) +
      router();
  const Network network =
      jsimg(router(), queue, queue, router(), R"(<parametric enabled="true"/>)");
  EXPECT_EQ(network.nodes[2].scheduling, Scheduling::lcfspr);
  const Results results = simulate(network, {.completions = 40'000});
  // Draws that are not positive are made again, which leaves the half-normal law.
  expect_mean(results.row("Y", "A"), utilisation, 0.5 * 0.797885);
  EXPECT_THAT(results.warnings, ElementsAre(HasSubstr("base model")));
}

Network line_file(const std::string& queue,
                  const std::string& law = R"({"type": "Exp", "params": {"lambda": 0.5}})",
                  const std::string& node = R"("type": "Router")") {
  return formats::read_line_json(
      fmt::format(R"({{"model": {{"classes": [{{"name": "A", "type": "Open"}}], "nodes": [
      {{"name": "In", "type": "Source", "service": {{"A": {1}}}}},
      {{"name": "Q", "type": "Queue", "service": {{"A": {{"type": "Exp", "params": {{"lambda": 1}}}}}}{0}}},
      {{"name": "N", {2}}}, {{"name": "Out", "type": "Sink"}}],
      "routing": {{"matrix": {{"A,A": {{"In": {{"Q": 1}}, "Q": {{"N": 1}}, "N": {{"Out": 1}}}}}}}}}}}})",
                  queue, law, node),
      {});
}

TEST(LineFiles, AHyperexponentialLawIsFittedAsLineFitsIt) {
  const auto jobs = [](const std::string& law) {
    return simulate(line_file("", law), {.completions = 2000}).row("Q", "A")[queue_length].mean;
  };
  EXPECT_NEAR(
      jobs(R"({"type": "HyperExp", "fit": {"method": "fitMeanAndSCV", "mean": 2, "scv": 8}})"),
      jobs(
          R"({"type": "HyperExp", "params": {"p": [0.99, 0.01], "lambda": [0.6157827773245356, 0.02549133208246932]}})"),
      1e-6);
}

TEST(LineFiles, FormsThatLineReadsAreRead) {
  EXPECT_EQ(line_file(R"(, "classCap": {"A": 0})").nodes[1].visits[0].capacity, unlimited);
  const std::string law =
      R"({"type": "Gamma", "fit": {"method": "fitMeanAndSCV", "mean": 2, "scv": 3}})";
  const Network network = line_file("", law, R"("type": "ClassSwitch", "csMatrix": [[1]])");
  EXPECT_DOUBLE_EQ(network.nodes[0].visits[0].time.mean(), 2);
  EXPECT_THAT(network.nodes[2].visits[0].switches, ElementsAre(1));
  EXPECT_THAT(
      line_file(
          "", law,
          R"("type": "Cache", "cache": {"items": 3, "capacity": 1, "replacement": "LRU", "initialState": [0]})")
          .warnings,
      ElementsAre(HasSubstr("\"initialState\" has no effect")));
}

TEST(LineFiles, ASettingWithNoEffectIsNamed) {
  const std::string law = R"({"type": "Exp", "params": {"lambda": 1}})";
  EXPECT_THAT(line_file("").warnings, ElementsAre());
  for (const auto& [setting, warning] :
       {std::pair(R"(, "scheduling": "PS", "patience": {"A": {"distribution": )" + law + "}}",
                  "the patience has no effect"),
        {R"(, "retrial": {"A": {"delay": )" + law + "}}", "the retrial delay has no effect"},
        {R"(, "delayOffTime": {"A": )" + law + "}", "the delay-off time has no effect"},
        {R"(, "schedParams": {"A": 3})", "no effect under FCFS"},
        {R"(, "scheduling": "FSP")", "LINE's simulator serves as SRPT"}}) {
    EXPECT_THAT(line_file(setting).warnings, ElementsAre(HasSubstr(warning)));
  }
}

// Estimates that cannot be trusted.

Network tandem(std::size_t stations, double rate = 0.5) {
  Line line({rate});
  line.network.conventions = Conventions::line;
  for (std::size_t i = 0; i < stations; ++i) line.add(fmt::format("Q{}", i));
  line.path.push_back(line.network.add_node("Out", NodeKind::sink));
  line.network.chain(0, line.path);
  return line.network;
}

TEST(ShortRuns, WarnAndSuggestALargerBudget) {
  for (const Options& options :
       {Options{.completions = 20'000}, Options{.completions = 40'000, .replications = 4}}) {
    for (const Network& network : {tandem(100), tandem(1, 0.995)}) {
      const Results results = simulate(network, options);
      EXPECT_THAT(results.warnings, Contains(HasSubstr("too short")));
      EXPECT_GT(results.suggested_completions, options.completions);
    }
  }
  EXPECT_THAT(simulate(tandem(2), {.completions = 20'000}).warnings, ElementsAre());
}

TEST(ShortRuns, APrecisionLengthensTheRunUntilItIsMet) {
  const Results results = simulate(tandem(3), {.completions = 1000, .precision = 0.05});
  EXPECT_THAT(results.warnings, ElementsAre());
  EXPECT_LE(results.row("Q1", "A")[queue_length].half_width,
            0.05 * results.row("Q1", "A")[queue_length].mean);
  expect_mean(results.row("Out", "A"), response_time, 6);
  EXPECT_LT(results.completions, 600'000U);

  const Results cut =
      simulate(tandem(1), {.completions = 5000, .precision = 0.001, .max_completions = 15'000});
  EXPECT_EQ(cut.completions, 15'000U);
  EXPECT_THAT(cut.warnings, ElementsAre(HasSubstr("too short for the precision")));
}

}  // namespace
}  // namespace simcheck::queueing::detail::test
