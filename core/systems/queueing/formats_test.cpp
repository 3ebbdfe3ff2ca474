#include <filesystem>
#include <fstream>
#include <sstream>

#include <simcheck/core/codec/scratch.hpp>
#include <simcheck/core/systems/queueing/formats/read.hpp>
#include <simcheck/core/systems/queueing/test_networks.hpp>

namespace simcheck::queueing::detail::test {
namespace {

using namespace formats;

/// The fuzzers' seeds, which between them use nearly every key.
std::string sample(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream(SIMCHECK_SOURCE_DIR "/corpus/fuzz/" + name).rdbuf();
  return text.str();
}

std::string edited(std::string text, const std::string& old_part, const std::string& new_part) {
  return text.replace(text.find(old_part), old_part.size(), new_part);
}

Network parsed(const std::string& text) {
  const TraceLoader load = [](const std::string& /*name*/) {
    return "\xEF\xBB\xBF"
           "0.5\r\n\r\n\t1.5 ";
  };
  return (text.starts_with('<') ? read_jsimg : read_line_json)(text, load);
}

std::string refusal_of_text(const std::string& text) {
  return refusal_of([&] { validate(Layout(parsed(text))); });
}

void expect_numbers(const Times& actual, const Times& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i)
    EXPECT_NEAR(actual[i], expected[i], 1e-9) << "number " << i;
}

template <class... Numbers>
Times all(Numbers... numbers) {
  return {static_cast<double>(numbers)...};
}

TEST(LineJson, ReadsStations) {
  Network net = parsed(sample("line-json/stations.json"));
  const Node& main = net.nodes[2];
  const Visit& open = main.visits[0];
  EXPECT_TRUE(main.scheduling == Scheduling::edf && open.when_full == WhenFull::retry &&
              main.visits[1].when_full == WhenFull::block_after_service &&
              open.routing == Routing::shortest_of_sample &&
              net.classes[2].removal == Removal::lcfs && net.nodes[3].polling == Polling::limited);
  expect_numbers(all(net.classes[0].priority, net.classes[0].deadline, net.classes[1].population,
                     net.classes[1].reference, net.classes[2].target.value_or(9),
                     net.classes[2].removal_batch.mean()),
                 {1, 9, 2, 1, 0, 0.5});
  expect_numbers(
      all(main.servers, main.capacity, open.capacity, open.max_attempts, open.retrial.mean(),
          open.patience.mean(), open.balking[0].least, open.balking[0].probability,
          open.setup.mean(), open.delay_off.mean(), main.up_time.mean(), main.down_time.mean(),
          open.time_while_down.mean(), main.load_dependence[1],
          main.class_dependence.entries.at({1, 1, 0})[1], open.sample),
      {2, 4, 3, 3, 1.5, 7, 2, 0.5, 0.5, 0, 10, 0.5, 2, 1.5, 0.5, 1});
  expect_numbers(all(net.nodes[3].limit, net.at(3, 0).links[0].weight, net.nodes[4].swaps.size(),
                     net.nodes[5].limit),
                 {3, 2, 1, 2});
  const Region& region = net.regions[0];
  expect_numbers(
      all(region.max_jobs, region.dropped_classes.size(), region.constraints[0].costs[0],
          region.constraints[0].bound, region.constraints[1].bound, region.constraints[2].bound),
      {5, 1, 2, 9, 3, 6});
  EXPECT_EQ(simulate(net, {.completions = 5000}).ending, Ending::finished);
}

TEST(LineJson, ReadsTheOtherNodes) {
  Network net = parsed(sample("line-json/nodes.json"));
  const std::vector<Mode>& modes = net.nodes[9].modes;
  EXPECT_TRUE(net.nodes[1].replacement == Replacement::lru && net.nodes[7].file == "seen.csv" &&
              modes[0].servers == unlimited && !modes[1].time);
  expect_numbers(
      all(net.nodes[0].marked_classes[1], net.nodes[1].items, net.nodes[1].lists[1],
          *net.at(1, 0).miss_class, net.at(2, 1).switches[2], net.nodes[3].tasks_per_link,
          net.at(4, 2).weight, net.at(4, 2).time.mean(), *net.nodes[6].fork, net.nodes[6].quorum,
          net.at(8, 1).initial, modes[0].time.mean(), modes[1].priority, modes[1].weight,
          modes[1].inputs[0].count, modes[1].inhibitors[0].job_class),
      {2, 5, 2, 2, 0.25, 2, 2, 1, 3, 3, 2, 2, 2, 0.5, 3, 0});
  EXPECT_EQ(simulate(net, {.completions = 5000}).ending, Ending::finished);
}

TEST(LineJson, GivesEachParameterItsMeaning) {
  const std::string shop = sample("line-json/shop.json");
  for (
      const auto& [law, mean] : std::initializer_list<std::pair<const char*, double>>{
          {R"("Erlang", "params": {"k": 3, "lambda": 2})", 1.5},
          {R"("Erlang", "fit": {"method": "fitMeanAndSCV", "mean": 4, "scv": 0.5})", 4},
          {R"("Exp", "fit": {"method": "fitMean", "mean": 4})", 4},
          {R"("HyperExp", "params": {"p": [0.5, 0.5], "lambda": [1, 0.5]})", 1.5},
          {R"("Weibull", "params": {"alpha": 3, "beta": 0.5})", 6},
          {R"("Pareto", "params": {"alpha": 3, "beta": 2})", 3},
          {R"("Binomial", "params": {"n": 10, "p": 0.25})", 2.5},
          {R"("Poisson", "params": {"lambda": 3})", 3},
          {R"("DiscreteUniform", "params": {"min": 1, "max": 4})", 2.5},
          {R"("DiscreteSampler", "params": {"p": [0.5, 0.5], "x": [2, 5]})", 3.5},
          {R"("APH", "ph": {"alpha": 1, "T": -4})", 0.25},
          {R"("MAP", "map": {"D0": [[-2, 2], [0, -2]], "D1": [[0, 0], [2, 0]]})", 1},
          {R"("MMPP2", "params": {"lambda0": 0.2, "lambda1": 1.5, "sigma0": 0.1, "sigma1": 0.3})",
           1 / 0.525},
          {R"("DMAP", "params": {"D0": [0.75], "D1": [0.25]})", 4},
          {R"("BMAP", "params": {"D": [[[-2]], [[1]], [[1]]]})", 0.5},
          {R"("RAP", "params": {"H0": [[-2]], "H1": [[2]]})", 0.5},
          {R"("NHPP", "params": {"breakpoints": [0, 1, 4], "rates": [5, 1]})", 0.5},
          {R"("MAPt", "params": {"breakpoints": [0, 1], "D0": [[[-1]]], "D1": [[[1]]]})", unknown},
          {R"("PHt", "params": {"breakpoints": [0, 1], "alpha": [[1]], "S": [[[-1]]], "cyclic": false})",
           unknown}}) {
    const Law read = parsed(edited(shop, R"("Exp", "params": {"lambda": 9})", law)).at(0, 0).time;
    EXPECT_TRUE(read &&
                (std::isnan(mean) ? std::isnan(read.mean()) : std::abs(read.mean() - mean) < 1e-9))
        << law;
  }
}

TEST(LineJson, ABlockingRuleAtAStationThatIsNeverFullHoldsForTheNext) {
  const std::string text = edited(sample("line-json/shop.json"), R"("servers": 2)",
                                  R"("servers": 2, "dropRule": {"Order": "blockingAfterService"})");
  const Results results = simulate(parsed(text), {.completions = 5000});
  EXPECT_EQ(results.row("Database", "Order").counts.dropped, 0U);
  EXPECT_GT(results.row("Web", "Order")[Metric::blocked].mean, 0);
}

TEST(LineJson, RefusesByNameWithThePlace) {
  const std::string shop = sample("line-json/shop.json");
  for (const auto& [old_part, new_part, message] :
       std::initializer_list<std::array<const char*, 3>>{
           {R"("servers": 2)", R"("serverTypes": [])",
            R"(line 7: model.nodes[1].serverTypes: the key "serverTypes" is not implemented)"},
           {R"("servers": 2)", R"("servers": 2.5)",
            "line 7: model.nodes[1].servers: expected a whole number"},
           {R"("servers": 2)", R"("servers": 2, "servers": 3)", "given twice"},
           {R"("servers": 2)", R"("tasksPerLink": 2)", "not implemented here"},
           {R"("PS")", R"("EXT")", R"(scheduling: "EXT" is not implemented)"},
           {R"("drop")", R"("resamplingRepetitiveService")",
            "line 9: model.nodes[2].dropRule.Order"},
           {R"("lambda": 10)", R"("lambda": -10)",
            "line 10: model.nodes[2].service.Order: the rate must be positive"},
           {R"("lambda": 10)", R"("lambda": 10, "shift": 1)", "params.shift"},
           {R"("Erlang")", R"("Normal")", R"("Normal" is not implemented)"},
           {R"({"Done": 1})", R"({"Gone": 1})",
            R"(line 13: model.routing.matrix."Order,Order".Database.Gone: there is no node)"},
           {R"({"Done": 1})", R"({"Done": 0.7})",
            R"(line 9: node "Database": class "Order": the routing probabilities sum to 0.7)"},
           {"Order,Order", "Order,Refund", R"(no class named "Refund")"},
           {R"("Open")", R"("Signal", "signalType": "reply")", R"("reply" is not implemented)"},
           {R"("Network")", R"("LayeredNetwork")", "LayeredNetwork"},
           {R"("matrix", )", R"("link", )", R"("link" is not implemented)"},
           {R"("nodes")", R"("Nodes")", "letter case"},
           {R"("buffer": 11,)", R"("buffer": 11)", "line 9: not valid JSON"}}) {
    expect_mention(refusal_of_text(edited(shop, old_part, new_part)), message);
  }
  expect_mention(refusal_of_text("{\"model\": " + std::string(100'000, '[')),
                 "deeper than the limit of 64");
}

TEST(Jsimg, ReadsStations) {
  Network net = parsed(sample("jsimg/stations.jsimg"));
  EXPECT_TRUE(net.nodes[1].scheduling == Scheduling::hol &&
              net.at(1, 1).when_full == WhenFull::block_after_service &&
              net.nodes[3].scheduling == Scheduling::dps &&
              net.nodes[4].scheduling == Scheduling::lcfs);
  EXPECT_LT(net.classes[0].priority, net.classes[1].priority) << "in JMT the larger goes first";
  expect_numbers(
      all(net.nodes[1].servers, net.nodes[1].capacity, net.at(1, 0).time.mean(),
          net.at(1, 1).time.mean(), net.at(1, 0).patience.mean(), net.at(1, 0).links[2].weight,
          net.at(2, 1).time.mean(), net.at(2, 1).links.size(), net.at(3, 0).time.mean(),
          net.at(3, 0).weight, net.at(4, 0).time.mean(), net.at(4, 0).balking[0].least,
          net.regions[0].max_jobs, net.regions[0].constraints[0].bound),
      {2, 3, 0.5, 0.8, 2, 0.5, 6, 1, 0.5, 3, 0.5, 2, 4, 3});
  EXPECT_EQ(simulate(net, {.completions = 5000}).ending, Ending::finished);
}

TEST(Jsimg, ReadsTheOtherNodes) {
  Network net = parsed(sample("jsimg/nodes.jsimg"));
  const Mode& mode = net.nodes[6].modes.at(0);
  expect_numbers(
      all(net.nodes[1].tasks_per_link, net.at(2, 0).time.mean(), net.at(3, 0).quorum.value_or(0),
          net.at(4, 0).links[0].weight, net.at(5, 1).initial, mode.inputs[0].count,
          mode.inhibitors[1].count, mode.outputs[0].node),
      {2, 1.5, 1, 2, 2, 1, 3, 7});
  // Two of every three jobs pass a place that works as a delay of mean 1.
  const Results results = simulate(net, {.completions = 50'000});
  expect_agreement(results.row("Pool", "A")[Metric::queue_length], 1.0 / 3, "tokens");
  EXPECT_TRUE(std::isnan(results.row("Out", "A")[Metric::response_time].mean));
}

TEST(Jsimg, RefusesByNameWithThePlace) {
  const std::string stations = sample("jsimg/stations.jsimg");
  for (const auto& [old_part, new_part, message] :
       std::initializer_list<std::array<const char*, 3>>{
           {"random.Exponential", "random.StudentT",
            R"(line 8: node "In": the distribution "StudentT" is not implemented)"},
           {"random.Erlang", "random.Burst",
            R"(node "Q": the distribution "Burst" is not implemented (class "A"))"},
           {R"("RandomStrategy")", R"("LeastUtilizationRoutingStrategy")",
            R"(routing by "LeastUtilizationRoutingStrategy")"},
           {"<value>0.5<", "<value>-0.5<", "the rate must be positive"},
           {"<value>0.25<", "<value>0,25<", R"(expected a number, found "0,25")"},
           {"<value>0.25<", "<value>0.5<", "probabilities sum to 1.25"},
           {"PSServer", "Semaphore", R"(the section "Semaphore")"},
           {"maxJobs", "quantum", R"(the parameter "quantum")"},
           {R"(target="Q")", R"(target="P")", R"(there is no node named "P")"},

           {"</sim>", "", "not valid XML"}}) {
    expect_mention(refusal_of_text(edited(stations, old_part, new_part)), message);
  }
  std::string deep;
  for (int depth = 0; depth < 100; ++depth) deep = "<a>" + deep.append("</a>");
  expect_mention(refusal_of_text(deep), "deeper than the limit of 64");
}

TEST(NetworkFiles, AreReadAsPeopleSaveThemWithTracesBesideThem) {
  const simcheck::detail::codec::Scratch folder;
  const std::string path = folder / "model";
  const auto read = [&path] { return read_network(path); };
  std::string text = "\xEF\xBB\xBF\r\n";
  for (const char letter : sample("line-json/nodes.json"))
    text += letter == '\n' ? "\r\n" : std::string(1, letter);
  std::ofstream(path) << text;
  expect_mention(refusal_of(read), "times.txt: cannot open");
  std::ofstream(folder / "times.txt") << "1\n2\nthree\n";
  expect_mention(refusal_of(read), "times.txt:3: expected a time");
  std::ofstream(folder / "times.txt") << "1 2";
  EXPECT_EQ(read().at(4, 2).time.mean(), 1.5);
  std::ofstream(path) << "\xFF\xFE{";
  expect_mention(refusal_of(read), path + ": the file is in UTF-16");
}

}  // namespace
}  // namespace simcheck::queueing::detail::test
