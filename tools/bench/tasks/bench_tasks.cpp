// `switches COUNT`: task switches a second among 1,000 ready tasks, as a random search runs them.
// `sleepers COUNT`: the process's peak memory with that many tasks asleep at once.

#include <sys/resource.h>

#include <chrono>
#include <cstdio>
#include <string_view>

#include <simcheck/core/kernel/run/replay.hpp>
#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/tasks.hpp>

namespace {

using namespace simcheck;

struct Load {
  std::uint64_t tasks = 0;
  std::uint64_t turns = 0;
  SIMCHECK_FIELDS(tasks, turns)
};

struct Switches {
  using Plan = Load;
  Plan plan;

  [[nodiscard]] std::uint64_t max_steps() const { return 2 * plan.tasks * (plan.turns + 1); }

  Task<> spin() const {
    for (std::uint64_t turn = 1; turn < plan.turns; ++turn) co_await yield();
  }

  Task<> main() const {
    for (std::uint64_t i = 0; i < plan.tasks; ++i) spawn(Word("spinner", i), spin());
    co_return;
  }
};

/// With bounded timing, no task wakes until all are asleep.
struct Sleepers {
  using Plan = Load;
  Plan plan;

  [[nodiscard]] std::uint64_t max_steps() const { return 4 * (plan.tasks + 1); }
  static Timing timing() { return Timing::bounded; }

  static Task<> nap(Ticks duration) { co_await sleep_for(duration); }

  Task<> main() const {
    for (std::uint64_t i = 0; i < plan.tasks; ++i) {
      spawn(Word("sleeper", i), nap(static_cast<Ticks>(1 + (i % 1000))));
    }
    co_return;
  }
};

template <class Program>
int measure(Load load) {
  const auto start = std::chrono::steady_clock::now();
  Scheduler scheduler(1);
  detail::run::Run run(detail::model::model_type<Tasks<Program>>(), {.plan = to_value(load)});
  run.run_unrecorded(scheduler);
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  if (!run.ended() || run.failure()) {
    std::fputs("the tasks did not all end\n", stderr);
    return 1;
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("steps={} steps_per_second={:.0f} peak_megabytes={}\n", run.events(),
             static_cast<double>(run.events()) / seconds.count(),
             usage.ru_maxrss * 1024 / 1'000'000);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view mode = argc == 3 ? argv[1] : "";
  const auto count = detail::text::parse_number<std::uint32_t>(argc == 3 ? argv[2] : "");
  if (count && mode == "switches") return measure<Switches>({1000, *count / 1000});
  if (count && mode == "sleepers") return measure<Sleepers>({*count, 0});
  std::fputs("usage: bench_tasks switches|sleepers COUNT\n", stderr);
  return 2;
}
