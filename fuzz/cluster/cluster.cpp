// A cluster's saved state, and then a run from it.

#include <simcheck/core/kernel/model/typed_instance.hpp>
#include <simcheck/core/kernel/run/run.hpp>
#include <simcheck/core/kernel/text/scanner.hpp>
#include <simcheck/core/systems/cluster/cluster.hpp>
#include <simcheck/fuzz/target.hpp>

namespace simcheck::detail::fuzz {
namespace {

/// Nodes that hold nothing, so that whatever goes wrong is the cluster's doing.
struct Echoes {
  using Message = int;

  struct Plan : ClusterPlan {
    Plan() : ClusterPlan{.settle = 50, .network = {.fifo = true, .partitions_hold = true}} {}
    SIMCHECK_FIELDS()
  };

  struct Node {
    static void on_start(Context<Echoes>& context) { context.set_timer("call", 5, 20); }
    static void on_timer(Context<Echoes>& context, Word /*name*/) {
      context.broadcast(context.now().ticks % 2 == 0 ? 0 : 1);
      on_start(context);
    }
    static void on_message(Context<Echoes>& context, NodeId /*from*/, int /*message*/) {
      context.disk().append("heard", "x");
    }
  };
};

void run_from(std::string_view text) {
  const model::ModelType& type = model::model_type<Cluster<Echoes>>();
  const run::Setup setup{"echoes", "", type.default_plan};
  run::Run run(type, setup, {.max_steps = 40});
  const auto loads = [&] {
    const Value state = text::parse_value(text);
    if (state.kind != Value::Kind::nil) run.resume({.state = state});
    return state.kind != Value::Kind::nil;
  };
  if (!unless_refused(loads).value_or(false)) return;

  const run::Snapshot saved = run.snapshot();
  run::Run copy(type, setup);
  copy.resume(saved);
  require(copy.snapshot().state == saved.state, "a loaded state is saved and loaded unchanged");

  Scheduler scheduler(text.size());
  while (run.can_step()) run.step_at_random(scheduler);
  require(!run.failure(),
          "no step fails, but: " + run.failure().value_or(model::Failure()).message);
}

}  // namespace
}  // namespace simcheck::detail::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  simcheck::detail::fuzz::run_from(simcheck::detail::fuzz::as_text(data, size));
  return 0;
}
