#include <cmath>
#include <utility>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/model/ending.hpp>
#include <simcheck/core/kernel/model/heartbeat.hpp>
#include <simcheck/properties/search/campaign/runs.hpp>

namespace simcheck::detail::campaign {
namespace {

std::uint64_t cube_root(std::uint64_t number) {
  return static_cast<std::uint64_t>(std::llround(std::cbrt(static_cast<double>(number))));
}

bool is_cube(std::uint64_t number) {
  // A cube is within 1 of a multiple of 7, and of 9. That spares most runs the root.
  if ((number + 1) % 7 > 2 || (number + 1) % 9 > 2) return false;
  const std::uint64_t root = cube_root(number);
  return root * root * root == number;
}

bool is_missed_goal(const model::Failure& failure) {
  return failure.message == model::missed_goal(Word::intern(failure.property)).message;
}

/// Takes random steps up to the one numbered `last`, on the fast path unless the run is recording.
void advance(run::Run& run, bool recording, Scheduler& scheduler, std::uint64_t last,
             learning::Observer* observer) {
  if (!recording) {
    run.advance(scheduler, last, observer);
    return;
  }
  while (run.can_step() && run.events() < last) {
    const std::size_t before = run.steps().size();
    run.step_at_random(scheduler);
    if (observer != nullptr && run.steps().size() > before) {
      observer->after_step(run.steps().back().action);
    }
  }
}

/// A plan's generator and `validate` are the user's code, and may hang as a step may.
template <class Call>
auto as_model(model::Heartbeat* heartbeat, const Call& call) {
  if (heartbeat == nullptr) return call();
  model::beat(*heartbeat);
  const model::TimeCharge charge(*heartbeat, model::TimeCharge::To::model);
  return call();
}

}  // namespace

Runs::Runs(Config config)
    : config_(std::move(config)),
      model_(&registry::model_named(config_.model)),
      plans_(*model_, config_.settings) {
  if (!plans_.vary()) only_plan_ = plans_.standard();
}

run::Setup Runs::setup(std::uint64_t number) const {
  const auto size = static_cast<int>(number % (registry::Plans::full_size + 1));
  const std::uint64_t seed = base::combine(base::combine(config_.seed, Word("plan").key()), number);
  run::Setup setup{model_->name, config_.bug};
  setup.plan = only_plan_ ? *only_plan_ : plans_.generate(seed, size, &setup.origin);
  return setup;
}

std::unique_ptr<Scheduler> Runs::scheduler(std::uint64_t seed) const {
  return schedulers::make_scheduler(config_.strategy, *model_->type, seed);
}

/// The bytes of snapshots that a run may write; 0 if it is not in the audited sample. The sample
/// thins out while each run's share grows, so audits stay a small part of a campaign of any length.
std::uint64_t Runs::audit_budget(std::uint64_t number) const {
  if (model_->type->isolated) return 0;  // An audit runs the model twice in one process.
  if (config_.thorough || model_->thorough) return run::unlimited_audit;
  // The first has room for a thousand states of 16 KiB. With more, a cluster of a hundred nodes
  // spends many seconds on this one audit.
  if (number == 0) return std::uint64_t{16} << 20;
  // Writing and reading 256 bytes takes a few microseconds, which is a few percent of a short run.
  constexpr std::uint64_t least_budget = std::uint64_t{256} << 10;
  constexpr std::uint64_t earned_by_a_run = 256;
  if (!is_cube(number)) return 0;
  const std::uint64_t root = cube_root(number);
  const std::uint64_t runs_since_last = 3 * root * root;  // That is near enough.
  return least_budget + (runs_since_last * earned_by_a_run);
}

run::Outcome Runs::execute(run::Setup setup, const learning::Route& route, run::RunOptions options,
                           learning::Observer* observer, bool* steered) const {
  // The model may keep what a scheduler gave it, so all of them outlive the run.
  std::vector<std::unique_ptr<Scheduler>> used;
  used.push_back(scheduler(base::combine(base::scramble(config_.seed), route.origin)));
  const bool recording = options.recording;
  run::Run run(*model_->type, std::move(setup), std::move(options));
  recording ? run.start(used.back().get()) : run.start_unrecorded(*used.back());
  if (!run.can_step() || !route.observed) observer = nullptr;
  const std::uint64_t observed_steps = observer != nullptr ? observer->begin(run, route) : 0;

  for (const learning::Branch& branch : route.branches) {
    advance(run, recording, *used.back(), branch.step, observer);
    if (branch.new_scheduler) {
      used.push_back(scheduler(branch.seed));
      used.back()->take_over();
    } else {
      used.back()->random() = Random(branch.seed);
    }
  }
  const bool is_steered = route.repeated_steps() > 0 && !run.judgement().goals.empty();
  if (steered != nullptr) *steered = is_steered;
  if (observer != nullptr) advance(run, recording, *used.back(), observed_steps, observer);
  advance(run, recording, *used.back(), route.last_step, nullptr);
  if (!is_steered) run.end_if_idle();
  if (recording) return outcome_of(run);
  run.close();
  return {.record = {.failure = run.failure()},
          .events = run.events(),
          .ended = run.ended(),
          .rejected = run.rejected()};
}

bool Runs::may_have_ended_early(const run::Outcome& outcome) const {
  const model::ModelType& type = *model_->type;
  return outcome.record.failure && outcome.ended && type.has_calm && !type.isolated;
}

run::Outcome Runs::with_calm_tail(run::Outcome outcome, const run::RunOptions& options) const {
  if (!may_have_ended_early(outcome)) return outcome;
  run::Outcome longer = replay(*model_->type, outcome.record, options);
  return longer.exact && longer.events > outcome.events ? longer : outcome;
}

run::Outcome Runs::record(std::uint64_t number, const learning::Route& route,
                          const run::RunOptions& options) const {
  const run::Execution execution = [&](run::RunOptions watched) {
    return execute(setup(route.origin), route, std::move(watched), nullptr);
  };
  if (model_->type->isolated) return execution(options);
  return with_calm_tail(audit(*model_->type, execution, options, audit_budget(number)).outcome,
                        options);
}

std::optional<model::Failure> Runs::perform(std::uint64_t number, const learning::Route& route,
                                            Totals& totals, run::RunOptions options,
                                            learning::Observer* observer) const {
  run::Setup chosen;
  try {
    chosen = as_model(options.heartbeat, [&] { return setup(route.origin); });
  } catch (const base::UsageError& error) {
    totals.count_planless(error.what());
    return std::nullopt;
  }
  const run::RunOptions plain = {.heartbeat = options.heartbeat, .watchers = options.watchers};
  const std::uint64_t budget = options.listing ? 0 : audit_budget(number);
  options.listing = options.listing || is_cube(number);
  options.recording = budget > 0;
  options.tally = &totals.tally;
  bool steered = false;
  const run::Execution execution = [&](run::RunOptions watched) {
    return execute(std::move(chosen), route, std::move(watched), observer, &steered);
  };
  run::Audit result = budget > 0 ? audit(*model_->type, execution, std::move(options), budget)
                                 : run::Audit{execution(std::move(options))};
  run::Outcome& outcome = result.outcome;
  if (observer != nullptr) observer->end(number, outcome.events);
  totals.count(outcome, steered || outcome.events == route.last_step);
  totals.audited_runs += budget > 0 && result.complete ? 1 : 0;
  totals.continued_runs += route.repeated_steps() > 0 ? 1 : 0;

  std::optional<model::Failure>& failure = outcome.record.failure;
  // Learning can pile up bad luck, such as twenty split votes in a row, that chance never would. A
  // goal that is missed so says nothing about the system.
  if (steered && failure && is_missed_goal(*failure)) return std::nullopt;
  if (!may_have_ended_early(outcome)) return std::move(failure);
  run::Outcome repeated = execute(setup(route.origin), route, plain, nullptr);
  // A run that goes differently a second time is nondeterministic, which is a finding.
  if (repeated.events != outcome.events || !repeated.record.failure ||
      !repeated.record.failure->is_like(*failure)) {
    return std::move(failure);
  }
  const run::Outcome again = with_calm_tail(std::move(repeated), plain);
  if (again.events <= outcome.events) return std::move(failure);
  if (again.record.failure) return again.record.failure;
  ++(again.ended ? totals.late_runs : totals.tally.unmet[Word::intern(failure->property)]);
  return std::nullopt;
}

}  // namespace simcheck::detail::campaign
