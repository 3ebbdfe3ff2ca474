// The runs of `check raft --seed 1`, with no worker process. Prints events a second.

#include <fmt/format.h>

#include <cstdlib>

#include <simcheck/properties/search/campaign/runs.hpp>
#include <simcheck/properties/search/process/stopwatch.hpp>

int main(int argc, char** argv) {
  using namespace simcheck::detail;
  if (argc != 2) {
    fmt::print(stderr, "usage: raft_in_process RUNS\n");
    return 2;
  }
  const std::uint64_t count = std::strtoull(argv[1], nullptr, 10);
  const process::Stopwatch watch;
  const campaign::Runs runs({.model = "raft", .seed = 1});
  campaign::Totals totals;
  for (std::uint64_t number = 0; number < count; ++number) {
    if (runs.perform(number, {number}, totals, {})) return 1;
  }
  fmt::print("{:.0f}\n", static_cast<double>(totals.events) / watch.seconds());
}
