#include <algorithm>
#include <utility>

#include <simcheck/core/kernel/run/trace_recorder.hpp>
#include <simcheck/properties/search/campaign/sandbox.hpp>

namespace simcheck::detail::campaign {

bool needs_fresh_worker(const model::Failure& failure) {
  return process::is_fatal(failure) || failure.property == model::replay_property;
}

process::Worker& Sandbox::worker() { return worker_ ? *worker_ : worker_.emplace(*server_); }

void Sandbox::take_stock(bool replied) {
  timeout.slowest_step = worker().timeout().slowest_step;
  if (replied) return;
  has_hung_ = has_hung_ || worker().has_hung();
  remains_ = worker().remains();
  refresh();
}

run::Outcome Sandbox::replay(ReplayRequest request) {
  // A journal slows a run, so it is kept only once a death is likely.
  if (request.record.failure && needs_fresh_worker(*request.record.failure)) {
    refresh();
    request.journal = true;
    return outcome_of(request);
  }
  const bool had_hung = std::exchange(has_hung_, false);
  std::optional<run::Outcome> outcome = ask(request);
  if (!outcome) {
    // A hang has just been waited for in full, and the steps before it have been timed.
    const bool was_hurried = std::exchange(timeout.hurried, timeout.hurried || has_hung_);
    request.journal = true;
    outcome = outcome_of(request);
    timeout.hurried = was_hurried;
  }
  has_hung_ = has_hung_ || had_hung;
  return std::move(*outcome);
}

std::string Sandbox::trace(const run::Record& record, bool with_states) {
  // A step that kills the worker can tell nothing, but those before it can.
  const bool was_hurried = std::exchange(timeout.hurried, has_hung_);
  std::optional<std::string> text;
  for (const bool without_last_step : {false, true}) {
    refresh();
    if (!text) text = ask(TraceRequest{record, with_states, without_last_step});
  }
  timeout.hurried = was_hurried;
  return text ? *text : run::trace_text(record, {});
}

}  // namespace simcheck::detail::campaign
