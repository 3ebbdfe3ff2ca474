#include <fstream>
#include <sstream>

#include <simcheck/properties/ranks/local_ranks.hpp>

namespace simcheck::detail::commands {
namespace {

const std::string shop = SIMCHECK_SOURCE_DIR "/examples/networks/shop.json";

/// Standard error comes with the output.
ranks::RanksResult simulate(const std::string& file, const std::string& options) {
  return ranks::run_to_the_end(
      {"sh", "-c", R"("$0" simulate "$1" --seed 1 )" + options + " 2>&1", SIMCHECK_PROGRAM, file});
}

ranks::RanksResult simulate_edited(const std::vector<std::pair<std::string, std::string>>& edits,
                                   const std::string& options) {
  std::ostringstream original;
  original << std::ifstream(shop).rdbuf();
  std::string text = original.str();
  for (const auto& [from, to] : edits) {
    for (std::size_t at = text.find(from); at != std::string::npos;
         at = text.find(from, at + to.size()))
      text.replace(at, from.size(), to);
  }
  const std::string path =
      testing::TempDir() + "simcheck-shop-" + std::to_string(getpid()) + ".json";
  std::ofstream(path) << text;
  ranks::RanksResult result = simulate(path, options);
  std::filesystem::remove(path);
  return result;
}

void expect_outcome(const ranks::RanksResult& result, int exit,
                    std::initializer_list<const char*> parts) {
  EXPECT_EQ(result.exit, exit) << result.output;
  for (const char* part : parts)
    EXPECT_NE(result.output.find(part), std::string::npos) << part << " in:\n" << result.output;
}

TEST(Simulate, PrintsATableJsonOrCsv) {
  expect_outcome(simulate(shop, "--completions 5000 --busy Web --busy-orders 2"), 0,
                 {"shop: 5000 completions, seed 1", "Database  Order", " ± ", "DropR",
                  "Busy period of order 2"});
  expect_outcome(simulate(shop, "--completions 5000 --json"), 0,
                 {R"("completions":5000)", R"("metrics":[{"station":"Users","class":"Order")",
                  R"("Tput":9.0,)", R"("QLen_ci":)", R"("system":[{"station":"Done")"});
  expect_outcome(simulate(shop, "--until 2 --replications 3 --csv"), 0,
                 {"station,class,until,QLen,QLen_ci,", "\nWeb,Order,0.02,", "\nWeb,Order,2,"});
  expect_outcome(simulate_edited({{"Web", R"(=cmd, \"x\")"}}, "--completions 100 --csv"), 0,
                 {R"("'=cmd, ""x""",Order,)"});
}

TEST(Simulate, ExitsAsTheRunWent) {
  expect_outcome(simulate(shop, "--json --csv"), 2, {"cannot be used together"});
  expect_outcome(simulate(shop, "--until -1"), 2, {"above 0"});
  expect_outcome(simulate(shop, "--busy Nowhere"), 2, {"no node named"});
  expect_outcome(simulate(shop, "--slot 1"), 1,
                 {"shop.json:7: node \"Web\": a slotted run cannot have shared servers"});
  expect_outcome(simulate_edited({{"\"lambda\": 9", "\"lambda\": 90"}}, "--max-jobs 1000"), 4,
                 {"the load offered to \"Web\" is 5.625", "limit of 1000 jobs"});
  expect_outcome(simulate_edited({{"\"drop\"", "\"blockingAfterService\""},
                                  {"\"servers\": 2", "\"buffer\": 1"},
                                  {"{\"Done\": 1}", "{\"Web\": 1}"}},
                                 ""),
                 3, {"deadlock:", "on a server of \"Database\" for room at \"Web\""});
}

TEST(Simulate, GivesTheSameNumbersOnThreeRanks) {
  if (!ranks::has_mpi) GTEST_SKIP() << "built without Open MPI";
  // Enough replications for a second round, which the ranks cannot share evenly.
  const ranks::RanksResult spread =
      ranks::run_on_local_ranks({SIMCHECK_PROGRAM, "simulate", shop, "--mpi", "--seed", "1",
                                 "--jobs", "1", "--until", "1", "--replications", "196", "--csv"});
  EXPECT_EQ(spread.exit, 0);
  std::string alone = simulate(shop, "--until 1 --replications 196 --csv").output;
  const std::string note = "seed 1\n";
  alone.erase(alone.find(note), note.size());
  EXPECT_EQ(spread.output, alone);
}

}  // namespace
}  // namespace simcheck::detail::commands
