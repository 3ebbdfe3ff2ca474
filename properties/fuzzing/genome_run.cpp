#include <utility>

#include <simcheck/properties/fuzzing/genome_run.hpp>
#include <simcheck/properties/search/campaign/sandbox.hpp>

namespace simcheck::detail::fuzzing {
namespace {

/// A worker's task: the run of one input, with a record.
struct InputRequest {
  using Reply = run::Outcome;

  Reply perform(process::WorkerSide& worker) const {
    const campaign::Runs runs(config);
    Genome genome = Genome::from_bytes(input);
    run::Outcome outcome = run_genome(
        runs, genome, worker.journalled_run_options(runs.setup(genome.plan), run::RecordedStep()));
    worker.check_for_leaks();
    return campaign::without_passing_steps(std::move(outcome));
  }

  campaign::Config config;
  std::string input;

  SIMCHECK_FIELDS(config, input)
};

run::Outcome follow_genome(const campaign::Runs& runs, Genome& genome,
                           const run::RunOptions& options,
                           const std::function<void(run::Run&)>& after_step) {
  Scheduler scheduler(genome.rates);
  scheduler.sampler().follow(genome.tape);
  run::Run run(*runs.model().type, runs.setup(genome.plan), options);
  run.start(&scheduler);
  while (run.can_step()) {
    scheduler.random() = Random(base::scramble(genome.gene(run.events())));
    if (run.step_at_random(scheduler) && !run.failure() && after_step) after_step(run);
  }
  run.end_if_idle();
  return outcome_of(run);
}

}  // namespace

run::Outcome run_genome(const campaign::Runs& runs, Genome& genome, const run::RunOptions& options,
                        const std::function<void(run::Run&)>& after_step) {
  run::Outcome outcome = follow_genome(runs, genome, options, after_step);
  if (!runs.may_have_ended_early(outcome)) return outcome;
  if (options.recording) return runs.with_calm_tail(std::move(outcome), options);
  // Only pending events can excuse the failure, and not a run that goes differently a second time.
  run::Outcome repeated = follow_genome(runs, genome, {}, {});
  const bool repeats = repeated.events == outcome.events && repeated.record.failure &&
                       repeated.record.failure->is_like(*outcome.record.failure);
  return repeats ? runs.with_calm_tail(std::move(repeated), {}) : outcome;
}

void begin_with_input(campaign::CampaignOptions& options, std::string input) {
  options.first_run = [input = std::move(input)](campaign::Sandbox& sandbox,
                                                 const campaign::Config& config) {
    sandbox.refresh();
    return sandbox.outcome_of(InputRequest{config, input}).record;
  };
}

}  // namespace simcheck::detail::fuzzing
