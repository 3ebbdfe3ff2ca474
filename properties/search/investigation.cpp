#include <fmt/format.h>

#include <simcheck/properties/search/interrupt.hpp>
#include <simcheck/properties/search/investigation.hpp>
#include <simcheck/properties/search/runs.hpp>

namespace simcheck::detail::search {
namespace {

/// What a fresh worker makes of the record, if that is the same failure.
std::optional<run::Record> confirmed(Sandbox& sandbox, const run::Record& record) {
  const auto fails_alike = [&](const run::Record& again) {
    return again.failure && again.failure->is_like(*record.failure);
  };
  sandbox.refresh();
  run::Record first = sandbox.replay({record}).record;
  if (!fails_alike(first)) return std::nullopt;
  // Code that fails only the first time in each process would get past a fresh worker alone.
  if (!needs_fresh_worker(*record.failure) && !fails_alike(sandbox.replay({record}).record)) {
    return std::nullopt;
  }
  return first;
}

/// Shrinks from this process, with only the candidates in workers, which may then die.
shrink::Shrunk shrink_at_a_distance(Sandbox& sandbox, const run::Record& record, bool fresh_workers,
                                    const InvestigationOptions& options) {
  const Model& model = model_named(record.setup.model);
  const shrink::Runner run =
      validating(*model.type, [&](const run::Record& candidate, auto max_steps) {
        if (fresh_workers) sandbox.refresh();
        run::Record happened = sandbox.replay({candidate, max_steps}).record;
        if (happened.failure && happened.failure->property == hang_property) {
          sandbox.patience.hurried = true;
        }
        return happened;
      });
  const Stopwatch watch;
  return shrink::shrink(record, Plans(model, options.settings).shape(), run,
                        [&] { return interrupted() || watch.seconds() > options.shrink_seconds; });
}

/// The result is confirmed in turn, with full patience, or else it is the record as it came.
shrink::Shrunk shrink_safely(Sandbox& sandbox, const run::Record& record,
                             const InvestigationOptions& options) {
  bool fresh_workers = needs_fresh_worker(*record.failure);
  if (!fresh_workers) {
    std::optional<shrink::Shrunk> quick =
        sandbox.shrink({record, options.settings, options.shrink_seconds});
    if (quick && confirmed(sandbox, quick->record)) return std::move(*quick);
    fresh_workers = quick.has_value();  // One candidate must have changed how the next ran.
  }
  shrink::Shrunk shrunk = shrink_at_a_distance(sandbox, record, fresh_workers, options);
  sandbox.patience.hurried = interrupted() && record.failure->property == hang_property;
  if (!confirmed(sandbox, shrunk.record)) shrunk = {.record = record, .minimal = false};
  return shrunk;
}

}  // namespace

Investigation investigate(Sandbox& sandbox, run::Record failing,
                          const InvestigationOptions& options) {
  const Stopwatch watch;
  Investigation result;
  Finding& finding = result.finding;
  finding.original_events = failing.steps.size();
  sandbox.patience.hurried = failing.failure.value().property == hang_property;

  std::optional<run::Record> record = confirmed(sandbox, failing);
  finding.nondeterministic = !record;
  finding.minimal = false;
  finding.record = record ? std::move(*record) : std::move(failing);
  if (!finding.nondeterministic && options.shrink) {
    if (options.progress) {
      options.progress(fmt::format("{}: shrinking {}, found after {} steps",
                                   finding.record.setup.model, finding.failure().property,
                                   finding.events()));
    }
    shrink::Shrunk shrunk = shrink_safely(sandbox, finding.record, options);
    finding.record = std::move(shrunk.record);
    finding.minimal = shrunk.minimal;
    result.others = std::move(shrunk.others);
  }
  finding.trace = sandbox.trace(finding.record);
  finding.seconds_to_shrink = watch.seconds();
  sandbox.patience.hurried = false;
  return result;
}

}  // namespace simcheck::detail::search
