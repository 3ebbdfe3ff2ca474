#include <utility>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/run/audit.hpp>
#include <simcheck/properties/search/campaign/replays.hpp>
#include <simcheck/properties/search/process/stopwatch.hpp>
#include <simcheck/properties/search/verdict/known.hpp>

namespace simcheck::detail::campaign {
namespace {

/// Follows the record with a few steps left out or thrown in, then goes on at random.
run::Outcome run_near(const model::ModelType& type, const run::Record& record, std::uint64_t seed,
                      run::RunOptions options) {
  // A change to the code seldom puts more than a few new steps between two old ones.
  constexpr int detours = 3;
  constexpr std::uint64_t extra_steps = 20;
  options.max_steps = (record.steps.size() * (detours + 1)) + extra_steps;
  Scheduler scheduler(seed);
  const Ratio seldom = {1, record.steps.size() + 1};
  run::Run run(type, record.setup, std::move(options));
  run.start_as(record.start);
  for (const run::RecordedStep& step : record.steps) {
    if (scheduler.random().flip(seldom)) continue;
    if (run.can_step() && scheduler.random().flip(seldom)) run.step_at_random(scheduler);
    for (auto left = scheduler.random().between(0, detours);
         run.can_step() && !run.follow(step) && left > 0; --left) {
      if (run.can_step()) run.step_at_random(scheduler);
    }
  }
  while (run.can_step()) run.step_at_random(scheduler);
  run.end_if_idle();
  return run::outcome_of(run);
}

}  // namespace

run::Outcome replay_for_failure(const model::ModelType& type, const run::Record& record,
                                run::RunOptions options) {
  const run::Execution execute = [&](run::RunOptions watched) {
    return replay(type, record, std::move(watched));
  };
  const bool needs_audit =
      record.failure && (record.failure->property == model::round_trip_property ||
                         record.failure->property == model::replay_property);
  return needs_audit ? run::audit(type, execute, std::move(options)).outcome
                     : execute(std::move(options));
}

shrink::Runner candidate_runner(const model::ModelType& type, std::vector<model::Failure> known,
                                shrink::Runner runner) {
  // Most candidates keep the plan of the one before, so the last valid plan is remembered.
  return [&type, known = std::move(known), runner = std::move(runner), valid = Value()](
             const run::Record& candidate,
             std::optional<std::uint64_t> max_steps) mutable -> std::optional<run::Record> {
    std::optional<run::Record> completed;
    if (candidate.setup.plan != valid) {
      try {
        valid = type.complete_plan(candidate.setup.plan);
      } catch (const InputError&) {
        return std::nullopt;
      }
      completed.emplace(candidate).setup.plan = valid;
    }
    std::optional<run::Record> happened = runner(completed ? *completed : candidate, max_steps);
    if (happened && happened->failure && verdict::is_excused(*happened->failure, known)) {
      return std::nullopt;
    }
    return happened;
  };
}

run::Outcome search_around(const model::ModelType& type, const run::Record& record,
                           const run::RunOptions& options) {
  // These keep `corpus check` to a fraction of a second for each record that has diverged. The
  // limit on time is for models whose runs start real programs.
  constexpr std::uint64_t most_runs = 300;
  constexpr std::uint64_t most_events = 30'000;
  constexpr double most_seconds = 10;
  const process::Stopwatch watch;
  run::Outcome outcome;
  for (std::uint64_t seed = 0, events = 0;
       seed < most_runs && events < most_events && !outcome.record.failure &&
       watch.seconds() < most_seconds;
       ++seed) {
    if (type.isolated && seed > 0) break;
    outcome = run_near(type, record, seed, options);
    events += outcome.events;
  }
  return outcome;
}

}  // namespace simcheck::detail::campaign
