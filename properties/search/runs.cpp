#include <cmath>

#include <simcheck/properties/search/pct.hpp>
#include <simcheck/properties/search/runs.hpp>

namespace simcheck::detail::search {
namespace {

std::uint64_t cube_root(std::uint64_t number) {
  return static_cast<std::uint64_t>(std::llround(std::cbrt(static_cast<double>(number))));
}

bool is_cube(std::uint64_t number) {
  const std::uint64_t root = cube_root(number);
  return root * root * root == number;
}

/// Follows the record with a few steps left out or thrown in, then goes on at random.
run::Outcome run_near(const model::ModelType& type, const run::Record& record, std::uint64_t seed,
                      run::RunOptions options) {
  constexpr int detours = 3;
  constexpr std::uint64_t extra_steps = 20;
  options.max_steps = (record.steps.size() * (detours + 1)) + extra_steps;
  Scheduler scheduler(seed);
  const Ratio seldom = {1, record.steps.size() + 1};
  run::Run run(type, record.setup, std::move(options));
  run.start();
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

Runs::Runs(Recipe recipe)
    : recipe_(std::move(recipe)),
      model_(&model_named(recipe_.model)),
      plans_(*model_, recipe_.settings) {
  if (!plans_.vary()) only_plan_ = plans_.standard();
}

run::Setup Runs::setup(std::uint64_t number) const {
  const auto size = static_cast<int>(number % (Plans::full_size + 1));
  const std::uint64_t seed = base::combine(base::combine(recipe_.seed, Word("plan").key()), number);
  return {model_->name, recipe_.bug, only_plan_ ? *only_plan_ : plans_.generate(seed, size)};
}

std::unique_ptr<Scheduler> Runs::scheduler(std::uint64_t number) const {
  const std::uint64_t seed = base::combine(base::scramble(recipe_.seed), number);
  // A model that draws its own actions knows better than priorities do which are realistic.
  const bool suits_pct = model_->type->preemptive || !model_->type->has_draw;
  const bool pct = recipe_.strategy == Strategy::mixed ? suits_pct && base::scramble(seed) % 2 == 1
                                                       : recipe_.strategy == Strategy::pct;
  if (pct) return std::make_unique<PctScheduler>(seed);
  return std::make_unique<Scheduler>(seed);
}

/// The bytes of snapshots that a run may write; 0 if it is not in the audited sample. The sample
/// thins out while each run's share grows, so audits stay a small part of a campaign of any length.
std::uint64_t Runs::audit_budget(std::uint64_t number) const {
  if (recipe_.thorough || model_->thorough) return run::unlimited_audit;
  // The first has room to be audited whole, even if its states are large.
  if (number == 0) return std::uint64_t{64} << 20;
  constexpr std::uint64_t least_budget = std::uint64_t{256} << 10;
  constexpr std::uint64_t earned_by_a_run = 256;
  if (!is_cube(number)) return 0;
  const std::uint64_t root = cube_root(number);
  const std::uint64_t runs_since_last = 3 * root * root;  // Near enough.
  return least_budget + (runs_since_last * earned_by_a_run);
}

run::Audit Runs::audited(std::uint64_t number, run::RunOptions options) const {
  const run::Setup chosen = setup(number);
  const run::Execution execute = [&](run::RunOptions watched) {
    return run::run_at_random(*model_->type, chosen, *scheduler(number), std::move(watched));
  };
  return run::audit(*model_->type, execute, std::move(options), audit_budget(number));
}

run::Outcome Runs::record(std::uint64_t number, run::RunOptions options) const {
  return audited(number, std::move(options)).outcome;
}

run::Outcome Runs::follow(const Genome& genome, run::RunOptions options,
                          const std::function<void(run::Run&)>& after_step) const {
  Scheduler chance(genome.rates);
  run::Run run(*model_->type, setup(genome.plan), std::move(options));
  run.start(&chance);
  while (run.can_step()) {
    chance.random() = Random(base::scramble(genome.gene(run.events())));
    if (run.step_at_random(chance) && !run.failure() && after_step) after_step(run);
  }
  run.end_if_idle();
  return run::outcome_of(run);
}

std::optional<model::Failure> Runs::perform(std::uint64_t number, Totals& totals,
                                            model::Heartbeat& heartbeat, bool listing) const {
  run::RunOptions options{
      .listing = listing || is_cube(number), .tally = &totals.tally, .heartbeat = &heartbeat};
  const auto add = [&totals](std::uint64_t events, bool ended,
                             std::optional<model::Failure> failure) {
    ++totals.runs;
    totals.events += events;
    totals.cut_off_runs += ended || failure ? 0 : 1;
    return failure;
  };
  if (!listing && audit_budget(number) > 0) {
    const run::Audit result = audited(number, std::move(options));
    totals.audited_runs += result.complete ? 1 : 0;
    return add(result.outcome.events, result.outcome.ended, result.outcome.record.failure);
  }
  options.recording = false;
  const std::unique_ptr<Scheduler> chance = scheduler(number);
  run::Run run(*model_->type, setup(number), std::move(options));
  run.run_unrecorded(*chance);
  return add(run.events(), run.ended(), run.failure());
}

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

shrink::Runner validating(const model::ModelType& type, shrink::Runner run) {
  // Most candidates keep the plan of the one before.
  return [&type, run = std::move(run), valid = Value()](
             const run::Record& candidate,
             std::optional<std::uint64_t> max_steps) mutable -> std::optional<run::Record> {
    if (candidate.setup.plan == valid) return run(candidate, max_steps);
    try {
      valid = type.complete_plan(candidate.setup.plan);
    } catch (const InputError&) {
      return std::nullopt;
    }
    run::Record completed = candidate;
    completed.setup.plan = valid;
    return run(completed, max_steps);
  };
}

run::Outcome search_around(const model::ModelType& type, const run::Record& record,
                           const run::RunOptions& options) {
  constexpr std::uint64_t most_runs = 300;
  constexpr std::uint64_t most_events = 30'000;
  run::Outcome outcome;
  for (std::uint64_t seed = 0, events = 0;
       seed < most_runs && events < most_events && !outcome.record.failure; ++seed) {
    outcome = run_near(type, record, seed, options);
    events += outcome.events;
  }
  return outcome;
}

}  // namespace simcheck::detail::search
