// The runs of `check raft --seed 1`, with no worker process. Prints events a second.

#include <fmt/format.h>

#include <cstdlib>

#include <simcheck/properties/search/runs.hpp>
#include <simcheck/properties/search/stopwatch.hpp>

int main(int argc, char** argv) {
  using namespace simcheck::detail;
  if (argc != 2) {
    fmt::print(stderr, "usage: raft_in_process RUNS\n");
    return 2;
  }
  const std::uint64_t count = std::strtoull(argv[1], nullptr, 10);
  const search::Stopwatch watch;
  const search::Runs runs({.model = "raft", .seed = 1});
  search::Totals totals;
  model::Heartbeat heartbeat{};
  for (std::uint64_t number = 0; number < count; ++number) {
    if (runs.perform(number, totals, heartbeat)) return 1;
  }
  fmt::print("{:.0f}\n", static_cast<double>(totals.events) / watch.seconds());
}
