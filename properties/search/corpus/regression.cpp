#include <fmt/format.h>

#include <algorithm>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/search/campaign/investigation.hpp>
#include <simcheck/properties/search/corpus/corpus.hpp>
#include <simcheck/properties/search/corpus/regression.hpp>
#include <simcheck/properties/search/registry/registry.hpp>

namespace simcheck::detail::corpus {
namespace {

bool is_built_in(const model::Failure& failure) {
  return process::is_fatal(failure) || failure.property == model::round_trip_property ||
         failure.property == model::replay_property ||
         failure.property == model::exception_property ||
         failure.property == model::expectation_property ||
         failure.property == model::deadlock_property;
}

bool lists(const model::Tally& tally, const std::string& property) {
  return std::ranges::any_of(tally.properties, [&](const model::Counts& names) {
    return names.find(Word::intern(property)) != nullptr;
  });
}

bool fails_as_recorded(const run::Record& record, const run::Record& happened) {
  return happened.failure && (!record.failure || record.failure->is_like(*happened.failure));
}

/// Resolves the record's set-up, or says why it cannot be replayed at all.
std::optional<RecordReport> resolve_or_report(const std::string& path, run::Record& record) {
  const registry::Model* const model = registry::find_model(record.setup.model);
  if (model == nullptr && is_foreign(path, record.setup.model)) {
    return RecordReport{path, RecordStatus::foreign,
                        "this program has no model " + text::excerpt(record.setup.model)};
  }
  bool knows_names = false;
  try {
    if (model != nullptr) {
      static_cast<void>(model->type->bug_number(record.setup.bug));
      knows_names = true;
    }
    registry::resolve(record.setup);
    return std::nullopt;
  } catch (const InputError& error) {
    const bool unavailable = knows_names && model->only_by_name;
    return RecordReport{.path = path,
                        .status = unavailable ? RecordStatus::unavailable : RecordStatus::stale,
                        .note = error.cause(),
                        .useless = !knows_names};
  }
}

}  // namespace

const std::string& name_of(RecordStatus status) {
  return fields::enumerator_names<RecordStatus>().at(static_cast<std::size_t>(status));
}

std::string describe_divergence(const run::Record& record, const run::Outcome& outcome) {
  const std::size_t first = outcome.skipped.front();
  if (outcome.rejected && first == outcome.events) {
    return fmt::format("diverged at step {}: an assumption or a filter rejected the run", first);
  }
  return fmt::format("diverged at step {}: {} is not enabled; {} of {} steps were skipped",
                     first + 1, record.steps[first].action.text(), outcome.skipped.size(),
                     record.steps.size());
}

RecordReport Regressions::check(const std::string& path) {
  run::Record record;
  try {
    record = load_record(path);
  } catch (const InputError& error) {
    return {path, RecordStatus::unreadable, error.what()};
  }
  if (std::optional<RecordReport> report = resolve_or_report(path, record)) return *report;
  sandbox_.timeout =
      campaign::timeout_for(*registry::model_named(record.setup.model).type, hang_seconds_);
  const bool planted = !record.setup.bug.empty() && record.failure;
  RecordReport report = planted || record.known ? check_expected_failure(path, record)
                                                : check_expected_pass(path, record);
  if (report.status == RecordStatus::passed && planted) {
    // The same steps must do no harm to the correct system.
    record.setup.bug.clear();
    run::Record happened = sandbox_.replay({record}).record;
    if (happened.failure) return report_failure(path, std::move(happened), "without its bug");
  }
  return report;
}

RecordReport Regressions::check_expected_failure(const std::string& path,
                                                 const run::Record& record) {
  run::Outcome outcome = sandbox_.replay({record});
  if (fails_as_recorded(record, outcome.record)) {
    RecordReport report{path, record.known ? RecordStatus::known : RecordStatus::passed,
                        record.known.value_or("")};
    if (outcome.events != record.steps.size() || outcome.record.digest != record.digest) {
      report.renewed = std::move(outcome.record);
      report.renewed->known = record.known;
    }
    return report;
  }
  if (outcome.record.failure) {
    return report_failure(path, std::move(outcome.record), "it fails in another way than recorded");
  }
  if (!states_property(record)) {
    return {path, RecordStatus::stale, fmt::format("nothing states {}", record.failure->property)};
  }
  if (!record.known) {
    RecordReport report{path, RecordStatus::failed,
                        fmt::format("it no longer fails with the bug {} on", record.setup.bug)};
    run::Record near = sandbox_.outcome_of(campaign::VaryRequest{record}).record;
    if (fails_as_recorded(record, near)) report.renewed = std::move(near);
    return report;
  }
  RecordReport report = check_expected_pass(path, record);
  if (report.finding && is_known(record, report.finding->record)) {
    report = {path, RecordStatus::known, *record.known, {}, report.finding->record};
    report.renewed->known = record.known;
  } else if (report.status == RecordStatus::passed) {
    report.note = "it no longer fails, so its known line can go";
  }
  return report;
}

RecordReport Regressions::check_expected_pass(const std::string& path, const run::Record& record) {
  run::Outcome outcome = sandbox_.replay({record});
  if (outcome.record.failure) return report_failure(path, std::move(outcome.record));
  // A passing record of a run that was cut off claims no more than its digest.
  if (!sandbox_.doubts().empty() && (record.failure || outcome.rejected)) {
    return {path, RecordStatus::inconclusive, sandbox_.doubts().front()};
  }
  if (!states_property(record)) {
    return {path, RecordStatus::stale, fmt::format("nothing states {}", record.failure->property)};
  }
  if (!outcome.skipped.empty()) return check_divergence(path, record, outcome);
  if (!outcome.exact && !record.failure) {
    return {path,
            RecordStatus::drifted,
            "it takes every step, and its digest is not the recorded one",
            {},
            record_afresh(record, outcome)};
  }
  return {path};
}

RecordReport Regressions::check_divergence(const std::string& path, const run::Record& record,
                                           const run::Outcome& outcome) {
  const std::string note = describe_divergence(record, outcome);
  run::Record near = sandbox_.outcome_of(campaign::VaryRequest{record}).record;
  if (near.failure) return report_failure(path, std::move(near), note + "; a run near it fails");
  run::Record fresh = record_afresh(record, outcome);
  if (!record.failure) return {path, RecordStatus::diverged, note, {}, std::move(fresh)};

  // The steps that a fix has disabled are the very ones that would catch the bug if it came back.
  // So they all stay, and the digest of those that can be taken marks the divergence as accepted.
  if (record.digest == fresh.digest) return {path};
  run::Record accepted = record;
  accepted.digest = fresh.digest;
  return {path, RecordStatus::diverged, note, {}, std::move(accepted)};
}

RecordReport Regressions::report_failure(const std::string& path, run::Record happened,
                                         std::string note) {
  verdict::Finding finding{
      .original_events = happened.steps.size(), .path = path, .from_corpus = true};
  finding.record = std::move(happened);
  campaign::explain(sandbox_, finding);
  return {path, RecordStatus::failed, std::move(note), std::move(finding)};
}

/// The steps that can still be taken, without the calm tail.
run::Record Regressions::record_afresh(const run::Record& record, const run::Outcome& outcome) {
  const std::uint64_t steps = record.steps.size() - outcome.skipped.size();
  run::Record fresh = sandbox_.replay({record, steps, true}).record;
  fresh.known = record.known;
  return fresh;
}

bool Regressions::states_property(const run::Record& record) {
  if (!record.failure || is_built_in(*record.failure)) return true;
  const std::string& property = record.failure->property;
  const campaign::Config config{record.setup.model};
  const auto [survey, is_first] = surveys_.try_emplace(config.model);
  if (is_first) survey->second = sandbox_.ask(campaign::SurveyRequest{config});
  if (survey->second && lists(*survey->second, property)) return true;
  const std::optional<model::Tally> own =
      sandbox_.ask(campaign::SurveyRequest{{config.model, record.setup.bug}, record});
  return !own || lists(*own, property);
}

}  // namespace simcheck::detail::corpus
