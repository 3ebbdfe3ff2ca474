// history_bench [OPERATIONS [STEPS [alone]]]: five seeds of each workload, sound and stale.

#include <fmt/format.h>

#include <ctime>
#include <span>

#include <simcheck/properties/history/workloads.hpp>

namespace simcheck::detail {
namespace {

constexpr std::uint64_t seeds = 5;

/// The same specification, with none of the help that the built-in ones give the search.
template <class Spec>
struct Plain : Spec {};

struct Score {
  template <class Spec>
  void add(const History<Spec>& history, HistoryBudget budget) {
    const std::clock_t start = std::clock();
    const Linearization found = history.check(budget);
    slowest = std::max(slowest, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    ++verdicts.at(static_cast<std::size_t>(found.verdict));
    if (!found.culprit_is_exact) ++inexact;
  }

  [[nodiscard]] std::string text() const {
    return fmt::format("{}/{}/{}{} {:6.3f} s", verdicts[0], verdicts[1], verdicts[2],
                       inexact > 0 ? "*" : " ", slowest);
  }

  std::array<int, 3> verdicts = {};
  int inexact = 0;
  double slowest = 0;
};

struct Bench {
  template <class Spec>
  void row(const char* name, history::Workload workload) const {
    workload.clients = 50;
    workload.operations = operations;
    workload.unknown = {1, 100};
    workload.first_stale = operations * 3 / 4;
    fmt::print("{:34}", name);
    for (const Ratio stale : {Ratio{0, 1}, Ratio{1, 20}}) {
      workload.stale = stale;
      Score ours;
      Score plain;
      for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
        ours.add(history::generate_history<Spec>(workload, seed), budget);
        if (!with_plain) continue;
        History<Plain<Spec>> same;
        history::Generator<Spec>(workload, seed).run(same);
        plain.add(same, budget);
      }
      fmt::print("  {}{}", ours.text(), with_plain ? " | " + plain.text() : "");
    }
    fmt::print("\n");
    std::fflush(stdout);
  }

  std::size_t operations = 2000;
  HistoryBudget budget{.steps = 5'000'000};
  bool with_plain = true;
};

}  // namespace
}  // namespace simcheck::detail

int main(int count, char** words) try {
  using namespace simcheck::spec;
  const std::span arguments(words, static_cast<std::size_t>(count));
  simcheck::detail::Bench bench;
  if (count > 1) bench.operations = std::stoul(arguments[1]);
  if (count > 2) bench.budget.steps = std::stoul(arguments[2]);
  bench.with_plain = count <= 3;
  fmt::print("passed/failed/inconclusive and the slowest; * if a culprit is inexact\n");
  fmt::print("{:34}  {:35}{}\n", "", "sound: ours | plain", "stale: ours | plain");
  bench.row<KeyValue<int>>("kv, 10 keys", {.values = 0, .keys = 10});
  bench.row<KeyValue<int>>("kv, 10 keys, no puts", {.values = 0, .keys = 10, .erases = false});
  bench.row<KeyValue<int>>("kv, 1 key", {.values = 0});
  bench.row<Register<int>>("register, unique values", {.values = 0, .refuses_misses = true});
  bench.row<Register<int>>("the same, cas can return false", {.values = 0});
  bench.row<Register<int>>("register, 5 values", {.values = 5, .refuses_misses = true});
  bench.row<Queue<int>>("queue, unique elements", {.values = 0});
  bench.row<Queue<int>>("queue, 5 elements", {.values = 5});
  bench.row<Set<int>>("set, whole reads", {.values = 0, .erases = false});
  bench.row<Set<int>>("set, removes", {.values = 0, .keys = 2});
  bench.row<Set<int>>("set, removes and whole reads", {.values = 0});
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
