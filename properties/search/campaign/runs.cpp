#include <cmath>

#include <simcheck/properties/search/campaign/runs.hpp>
#include <simcheck/properties/search/pct.hpp>

namespace simcheck::detail::campaign {
namespace {

std::uint64_t cube_root(std::uint64_t number) {
  return static_cast<std::uint64_t>(std::llround(std::cbrt(static_cast<double>(number))));
}

bool is_cube(std::uint64_t number) {
  const std::uint64_t root = cube_root(number);
  return root * root * root == number;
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

std::unique_ptr<Scheduler> Runs::scheduler(std::uint64_t number) const {
  const std::uint64_t seed = base::combine(base::scramble(config_.seed), number);
  // A model that draws its own actions knows better than priorities do which are realistic.
  const bool suits_pct = model_->type->preemptive || !model_->type->has_draw;
  const bool pct = config_.strategy == Strategy::mixed ? suits_pct && base::scramble(seed) % 2 == 1
                                                       : config_.strategy == Strategy::pct;
  if (pct) return std::make_unique<search::PctScheduler>(seed);
  return std::make_unique<Scheduler>(seed);
}

/// The bytes of snapshots that a run may write; 0 if it is not in the audited sample. The sample
/// thins out while each run's share grows, so audits stay a small part of a campaign of any length.
std::uint64_t Runs::audit_budget(std::uint64_t number) const {
  if (config_.thorough || model_->thorough) return run::unlimited_audit;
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

std::optional<model::Failure> Runs::perform(std::uint64_t number, Totals& totals,
                                            run::RunOptions options) const {
  const bool listing = options.listing;
  options.listing = listing || is_cube(number);
  options.tally = &totals.tally;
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

}  // namespace simcheck::detail::campaign
