// The baselines' PHOLD traffic through a cluster, as random runs of a search.

#include <sys/resource.h>

#include <cstdlib>

#include <simcheck/core/kernel/model/typed_instance.hpp>
#include <simcheck/core/kernel/run/run.hpp>
#include <simcheck/core/systems/cluster/cluster.hpp>

#include "../peers/phold_workload.hpp"

namespace {

using namespace simcheck;

/// Each run has its own mix of delays, and some mixes cost more than others.
constexpr std::uint64_t runs = 8;

struct Token {};

struct Phold {
  using Message = Token;

  struct Node {
    std::uint64_t state = 0;

    void on_start(Context<Phold>& context) {
      for (std::uint32_t i = 0; i < peers::messages_each; ++i)
        context.send(context.self(), Token{});
    }

    void on_message(Context<Phold>& context, NodeId /*from*/, Token token) {
      const std::uint64_t draw = context.system().generator.next();
      // The network draws its own latency, but the baseline's is worked out too, to be fair to it.
      state += static_cast<std::uint64_t>(context.now().ticks) + peers::delay_of(draw);
      context.send({static_cast<std::uint32_t>(draw) % context.nodes().size()}, token);
    }
  };

  peers::Generator generator;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fputs("usage: phold_cluster EVENTS NODES asynchronous|bounded\n", stderr);
    return 2;
  }
  ClusterPlan plan;
  plan.max_steps = std::strtoull(argv[1], nullptr, 10) / runs;
  plan.nodes = static_cast<std::uint32_t>(std::strtoul(argv[2], nullptr, 10));
  from_value(Value::atom(argv[3]), plan.timing);
  plan.horizon = Instant::never().ticks;
  plan.network.max_latency = 2'000'000;

  const detail::model::ModelType& type = detail::model::model_type<Cluster<Phold>>();
  const detail::run::Setup setup{"phold", "", type.complete_plan(to_value(plan))};
  std::uint64_t events = 0;
  const double start = peers::wall_seconds();
  for (std::uint64_t seed = 0; seed < runs; ++seed) {
    detail::run::Run run(type, setup, {.recording = false});
    Scheduler scheduler(seed);
    run.run_unrecorded(scheduler);
    events += run.events();
  }
  const double seconds = peers::wall_seconds() - start;

  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("cluster {:.2f} M events/s {} KiB\n", static_cast<double>(events) / seconds / 1e6,
             usage.ru_maxrss);
  return events == plan.max_steps * runs ? 0 : 1;
}
