#include <simcheck/shrink/gate/approach.hpp>
#include <simcheck/shrink/steps/passes.hpp>

namespace simcheck::detail::shrink::steps {
namespace {

/// Closes the gap in time before a step, bringing all later steps forward with it.
void close_gap_before(gate::Gate& gate, std::size_t index) {
  const base::Int128 time = gate.steps()[index].time.value_or(0);
  const base::Int128 earliest = index == 0 ? 0 : gate.steps()[index - 1].time.value_or(0);
  if (time == earliest) return;
  const run::Record original = gate.best();
  gate::approach(time, earliest, [&](base::Int128 sooner) {
    run::Record candidate = original;
    for (std::size_t i = index; i < candidate.steps.size(); ++i) {
      std::optional<Ticks>& hint = candidate.steps[i].time;
      hint = static_cast<Ticks>(hint.value_or(0) - (time - sooner));
    }
    return gate.offer(candidate);
  });
}

}  // namespace

void simplify_times(gate::Gate& gate) {
  if (gate.size().times == 0) return;
  run::Record hasty = gate.best();
  for (run::RecordedStep& step : hasty.steps) step.time = 0;
  gate.offer(hasty);

  for (std::size_t i = 0; i < gate.steps().size(); ++i) close_gap_before(gate, i);
}

}  // namespace simcheck::detail::shrink::steps
