#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <simcheck/properties/search/campaign/investigation.hpp>
#include <simcheck/properties/search/campaign/new_process.hpp>
#include <simcheck/properties/search/campaign/replays.hpp>
#include <simcheck/properties/search/process/interrupt.hpp>
#include <simcheck/properties/search/registry/plans.hpp>

namespace simcheck::detail::campaign {
namespace {

bool is_hang(const run::Record& record) {
  return record.failure.value().property == process::hang_property;
}

/// How many of a record's last steps can be left to a replay's calm tail, with the same failure.
std::size_t calm_tail_of(Sandbox& sandbox, const run::Record& record) {
  if (record.loop) return 0;
  // A longer head can pass where a shorter one fails, so short ones are tried one by one.
  constexpr std::size_t tried_singly = 40;
  for (std::size_t steps = 0; steps < record.steps.size();
       steps += steps < tried_singly ? 1 : steps) {
    run::Record head = record;
    head.steps.resize(steps);
    const std::optional<model::Failure> failure = sandbox.replay({std::move(head)}).record.failure;
    if (failure && failure->is_like(record.failure.value())) return record.steps.size() - steps;
  }
  return 0;
}

class Investigator {
 public:
  Investigator(Sandbox& sandbox, const InvestigationOptions& options)
      : sandbox_(&sandbox), options_(&options) {}

  Investigation investigate(run::Record failing) {
    const process::Stopwatch watch;
    finding().original_events = failing.steps.size();
    finding().minimal = false;
    hurry_ = is_hang(failing);
    if (std::optional<run::Record> record = confirmed(failing)) {
      finding().record = std::move(*record);
      if (!options_->shrink || !shrink_finding()) {
        finding().nondeterministic = !stands_alone(finding().record);
      }
    } else {
      finding().record = std::move(failing);
      finding().nondeterministic = true;
    }
    explain(*sandbox_, finding());
    finding().seconds_to_shrink = watch.seconds();
    sandbox_->timeout.hurried = false;
    return std::move(result_);
  }

 private:
  verdict::Finding& finding() { return result_.finding; }

  run::Record replay(const run::Record& record, std::optional<std::uint64_t> max_steps = {}) {
    sandbox_->timeout.hurried = hurry_ || sandbox_->has_hung();
    return sandbox_->replay({record, max_steps}).record;
  }

  /// What a fresh worker makes of the record, if that is the same failure.
  std::optional<run::Record> confirmed(const run::Record& record) {
    const auto fails_alike = [&](const run::Record& again) {
      return again.failure && again.failure->is_like(*record.failure);
    };
    sandbox_->refresh();
    run::Record first = replay(record);
    if (!fails_alike(first)) return std::nullopt;
    // Code that fails only the first time in each process would get past a fresh worker alone.
    if (!needs_fresh_worker(*record.failure) && !fails_alike(replay(record))) return std::nullopt;
    return first;
  }

  /// The last test of a record: it fails in a new process, and a hang outlasts the whole timeout.
  bool stands_alone(run::Record& record) {
    process::Timeout& timeout = sandbox_->timeout;
    timeout.hurried = is_hang(record) ? process::interrupted() : sandbox_->has_hung();
    if (EntryPoint::exists()) {
      std::optional<bool> reproduces = EntryPoint::reproduces(record, timeout);
      if (reproduces == false && !record.digest && !record.setup.rules) {
        // The journal cannot know whether the fatal step depended on the version of the rules.
        record.setup.rules = model::latest_rules;
        reproduces = EntryPoint::reproduces(record, timeout);
      }
      finding().forked_only = !reproduces;
      if (reproduces) return *reproduces;
    }
    if (!is_hang(record)) return true;
    const std::optional<model::Failure> failure = sandbox_->replay({record}).record.failure;
    return failure && failure->is_like(*record.failure);
  }

  /// False if the smallest record does not stand alone. The finding is then left as it was.
  bool shrink_finding() {
    const run::Record& record = finding().record;
    if (options_->progress) {
      options_->progress(fmt::format("{}: shrinking {}, found after {} steps", record.setup.model,
                                     record.failure->property, record.steps.size()));
    }
    std::optional<shrink::Shrunk> shrunk = shrink_safely(record);
    if (!shrunk || !stands_alone(shrunk->record)) return false;
    finding().record = std::move(shrunk->record);
    finding().minimal = shrunk->minimal;
    result_.others = std::move(shrunk->others);
    return true;
  }

  /// Tries the quick way first. Gives nothing if a fresh worker does not confirm the result.
  std::optional<shrink::Shrunk> shrink_safely(const run::Record& record) {
    bool fresh_workers = needs_fresh_worker(*record.failure) ||
                         registry::model_named(record.setup.model).type->isolated;
    if (!fresh_workers) {
      std::optional<shrink::Shrunk> quick = sandbox_->ask(
          ShrinkRequest{record, options_->settings, options_->known, options_->shrink_seconds});
      if (quick && confirmed(quick->record)) return quick;
      fresh_workers = quick.has_value();  // One candidate must have changed how the next ran.
    }
    shrink::Shrunk shrunk = shrink_from_here(record, fresh_workers);
    if (!confirmed(shrunk.record)) return std::nullopt;
    return shrunk;
  }

  /// Shrinks in this process, with only the candidates in workers, which may then die.
  shrink::Shrunk shrink_from_here(const run::Record& record, bool fresh_workers) {
    const registry::Model& model = registry::model_named(record.setup.model);
    const shrink::Runner runner = candidate_runner(
        *model.type, options_->known, [&](const run::Record& candidate, auto max_steps) {
          if (fresh_workers) sandbox_->refresh();
          return replay(candidate, max_steps);
        });
    const process::Stopwatch watch;
    return registry::Plans(model, options_->settings).shrink(record, runner, [&] {
      return process::interrupted() || watch.seconds() > options_->shrink_seconds;
    });
  }

  Sandbox* sandbox_;
  const InvestigationOptions* options_;
  bool hurry_ = false;
  Investigation result_;
};

}  // namespace

void explain(Sandbox& sandbox, verdict::Finding& finding) {
  std::optional<std::string> stuck;
  if (!finding.nondeterministic && !needs_fresh_worker(finding.failure()) && !sandbox.has_hung()) {
    stuck = sandbox.ask(LivenessRequest{finding.record}).value_or(std::nullopt);
  }
  finding.trace = stuck ? *stuck : sandbox.trace(finding.record);
  if (stuck) finding.calm_tail = calm_tail_of(sandbox, finding.record);
}

Investigation investigate(Sandbox& sandbox, run::Record failing,
                          const InvestigationOptions& options) {
  return Investigator(sandbox, options).investigate(std::move(failing));
}

}  // namespace simcheck::detail::campaign
