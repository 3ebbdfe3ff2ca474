#include <simcheck/core/systems/queue/formats.hpp>
#include <simcheck/fuzz/formats/oracles.hpp>
#include <simcheck/fuzz/target.hpp>
#include <simcheck/properties/search/registry/registry.hpp>

namespace simcheck::detail::fuzz {
namespace {

void require_no_failure(const run::Setup& setup, const std::optional<model::Failure>& failure) {
  if (!failure || !setup.bug.empty()) return;
  require(false, fmt::format("{} holds: {}", failure->property, failure->message));
}

}  // namespace

const model::ModelType* model_of(run::Setup& setup) {
  return unless_refused([&] { return registry::resolve(setup).type; }).value_or(nullptr);
}

bool same_steps(std::vector<run::RecordedStep> left, std::vector<run::RecordedStep> right) {
  for (run::RecordedStep& step : left) step.id = 0;
  for (run::RecordedStep& step : right) step.id = 0;
  return fields::fingerprint(left) == fields::fingerprint(right);
}

void require_sound(const run::Run& run) { require_no_failure(run.setup(), run.failure()); }

void require_sound(const run::Outcome& outcome) {
  require_no_failure(outcome.record.setup, outcome.record.failure);
}

void require_runs_on(const simlab::Snapshot& state) {
  run::Snapshot snapshot;
  snapshot.setup.model = "queue";
  snapshot.state = Value::atom("faults 0 " + simlab::write_snapshot(state));
  const model::ModelType* queue = model_of(snapshot.setup);
  require(queue != nullptr, "the queue's model is linked");

  run::Run run(*queue, snapshot.setup, {.recording = false, .max_steps = most_steps});
  run.resume(snapshot);
  model::Tally ignored;
  model::Judgement judgement(ignored);
  Check check(judgement);
  run.instance()->check(check);
  require_no_failure(snapshot.setup, judgement.failure);
  Scheduler scheduler(base::hash_bytes(snapshot.state.text));
  while (run.can_step()) run.step_at_random(scheduler);
  require_sound(run);
}

}  // namespace simcheck::detail::fuzz
