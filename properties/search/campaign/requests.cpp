#include <algorithm>

#include <simcheck/core/kernel/run/trace_recorder.hpp>
#include <simcheck/properties/search/campaign/liveness_trace.hpp>
#include <simcheck/properties/search/campaign/replays.hpp>
#include <simcheck/properties/search/campaign/requests.hpp>
#include <simcheck/properties/search/campaign/runs.hpp>
#include <simcheck/properties/search/process/stopwatch.hpp>
#include <simcheck/properties/search/verdict/known.hpp>
#include <simcheck/properties/search/verdict/verdict.hpp>

namespace simcheck::detail::campaign {
namespace {

const model::ModelType& type_of(const run::Record& record) {
  return *registry::model_named(record.setup.model).type;
}

/// Calls what may run the model's `validate` or its generator of plans, which can hang.
template <class Call>
auto watched(process::WorkerSide& worker, const Call& call) {
  const model::TimeCharge charge(worker.attach_thread(0), model::TimeCharge::To::model);
  return call();
}

Runs runs_of(const Config& config, process::WorkerSide& worker) {
  return watched(worker, [&config] { return Runs(config); });
}

}  // namespace

run::Outcome without_passing_steps(run::Outcome outcome) {
  if (!outcome.record.failure) outcome.record.steps.clear();
  return outcome;
}

BatchRequest::Reply BatchRequest::perform(process::WorkerSide& worker) const {
  const Runs runs = runs_of(config, worker);
  std::optional<learning::Observer> observer;
  if (ratings) observer.emplace(runs.model().read_state, *ratings);
  Reply reply;
  for (std::uint64_t i = 0; i < count && !reply.failure && !worker.should_stop(); ++i) {
    const std::uint64_t number = first + (i * stride);
    worker.announce_run(number);
    std::optional<model::Failure> failure =
        runs.perform(number, router.route_of(number), reply.totals, worker.run_options(),
                     observer ? &*observer : nullptr);
    if (leaks == LeakCheck::each_run && process::heap_has_grown()) worker.check_for_leaks();
    if (!failure) continue;
    const auto is_like = [&](const model::Failure& old) { return old.is_like(*failure); };
    if (verdict::is_excused(*failure, config.known)) {
      ++reply.totals.known_runs;
    } else if (std::ranges::none_of(seen, is_like)) {
      reply.failure = std::move(failure);
    }
  }
  if (leaks == LeakCheck::afterwards) worker.check_for_leaks();
  if (observer) reply.observations = observer->take();
  reply.totals.real_threads = process::other_threads_ran();
  return reply;
}

run::Outcome RerunRequest::perform(process::WorkerSide& worker) const {
  const Runs runs = runs_of(config, worker);
  const run::Setup setup = watched(worker, [&] { return runs.setup(route.origin); });
  run::Outcome outcome =
      runs.record(run, route, worker.journalled_run_options(setup, run::RecordedStep()));
  if (leaks) worker.check_for_leaks();
  return without_passing_steps(std::move(outcome));
}

ReplayRequest::Reply ReplayRequest::perform(process::WorkerSide& worker) const {
  run::RunOptions options =
      journal ? worker.journalled_run_options(record.setup, record.start) : worker.run_options();
  model::Tally tally;
  options.tally = &tally;
  options.max_steps = max_steps;
  run::Outcome outcome = replay_for_failure(type_of(record), record, std::move(options));
  if (record.failure && record.failure->property == process::leak_property) {
    worker.check_for_leaks();
  }
  return {keep_passing_steps ? std::move(outcome) : without_passing_steps(std::move(outcome)),
          verdict::doubts_in(tally)};
}

run::Outcome VaryRequest::perform(process::WorkerSide& worker) const {
  return without_passing_steps(search_around(
      type_of(record), record, worker.journalled_run_options(record.setup, record.start)));
}

shrink::Shrunk ShrinkRequest::perform(process::WorkerSide& worker) const {
  const registry::Model& model = registry::model_named(record.setup.model);
  const shrink::Runner runner =
      candidate_runner(*model.type, known, [&](const run::Record& candidate, auto max_steps) {
        run::RunOptions options = worker.run_options();
        options.max_steps = max_steps;
        return replay_for_failure(*model.type, candidate, std::move(options)).record;
      });
  const process::Stopwatch watch;
  return registry::Plans(model, settings).shrink(record, runner, [&] {
    return worker.should_stop() || watch.seconds() > seconds;
  });
}

std::string TraceRequest::perform(process::WorkerSide& worker) const {
  run::TraceRecorder recorder(with_states);
  run::RunOptions options = recorder.options();
  options.heartbeat = worker.run_options().heartbeat;
  options.max_steps = record.steps.size() - (without_last_step && !record.steps.empty() ? 1 : 0);
  replay(type_of(record), record, std::move(options));
  return run::trace_text(record, recorder.step_traces());
}

LivenessRequest::Reply LivenessRequest::perform(process::WorkerSide& worker) const {
  return liveness_trace(type_of(record), record, worker.run_options().heartbeat);
}

model::Tally SurveyRequest::perform(process::WorkerSide& worker) const {
  // The examples state all their properties within a tenth of these. The limit on time is for
  // models whose runs start real programs.
  constexpr std::uint64_t most_runs = 100;
  constexpr std::uint64_t most_events = 50'000;
  constexpr double most_seconds = 3;
  const auto listing_options = [&worker] {
    run::RunOptions options = worker.run_options();
    options.listing = true;
    return options;
  };
  Totals totals;
  if (record) {
    run::RunOptions options = listing_options();
    options.tally = &totals.tally;
    replay(type_of(*record), *record, std::move(options));
  }
  const Runs runs = runs_of(config, worker);
  const process::Stopwatch watch;
  const std::uint64_t count = runs.model().type->isolated ? (record ? 0 : 1) : most_runs;
  while (totals.runs < count && totals.events < most_events && totals.planless_runs < 2 &&
         watch.seconds() < most_seconds) {
    // The largest plans go first, since they state the most.
    const std::uint64_t number = most_runs - totals.runs;
    if (const auto failure = runs.perform(number, {number}, totals, listing_options())) {
      totals.tally.properties_of(PropertyKind::always)[Word::intern(failure->property)];
    }
  }
  return totals.tally;
}

}  // namespace simcheck::detail::campaign
