#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <simcheck/properties/search/campaign/campaign.hpp>
#include <simcheck/properties/search/process/interrupt.hpp>
#include <simcheck/properties/search/registry/plans.hpp>
#include <simcheck/properties/search/verdict/summary.hpp>

// From a campaign's totals to its verdict.
namespace simcheck::detail::campaign {
namespace {

std::vector<std::string> warnings_of(const CampaignReport& report) {
  std::vector<std::string> warnings = report.notes;
  if (report.planless_runs > 0) {
    warnings.push_back(fmt::format("{} found no valid plan: {}",
                                   verdict::counted(report.planless_runs, "run"),
                                   report.plan_problem));
  }
  if (report.late_runs > 0) {
    warnings.push_back(
        fmt::format("{} ended with events put off, and passed only once those had happened",
                    verdict::counted(report.late_runs, "run")));
  }
  return warnings;
}

/// A run that is cut off with a known goal unmet shows that failure in the only way that it can.
/// Counts such runs as ended by it, and returns how many there were.
std::uint64_t excuse_known_goals(CampaignReport& report, const registry::Plans& plans) {
  model::Counts unmet;
  std::uint64_t excused = 0;
  for (const auto& entry : report.tally.unmet) {
    const auto names_goal = [&](const verdict::Finding& known) {
      return known.failure().property == entry.word.text() &&
             plans.resemble(known.record.setup.plan);
    };
    if (std::ranges::any_of(report.known, names_goal)) {
      excused += entry.value;
    } else {
      unmet.insert(entry);
    }
  }
  report.tally.unmet = std::move(unmet);
  excused = std::min(excused, report.cut_off_runs);  // One run may lack several goals.
  report.known_runs += excused;
  return excused;
}

}  // namespace

verdict::Coverage CampaignReport::coverage() const {
  return {.checked = runs - planless_runs - stopped_runs,
          .steps = events,
          .failed = !findings.empty(),
          .interrupted = process::interrupted(),
          .real_threads = real_threads,
          .cut_off = cut_off_runs,
          .ended_by_known = known_runs,
          .tally = tally,
          .warnings = warnings_of(*this)};
}

void judge(CampaignReport& report, const registry::Model& model, const CampaignOptions& options) {
  const registry::Plans plans(model, options.settings);
  const std::uint64_t excused = excuse_known_goals(report, plans);
  verdict::Coverage coverage = report.coverage();
  coverage.cut_off -= excused;
  coverage.judges_end = model.type->judges_end;
  coverage.states_properties = !model.has_expectations;
  coverage.judges_plan = report.tally.states_properties && plans.vary();
  static_cast<verdict::Assessment&>(report) = verdict::judge(coverage, {options.allow_unreached});
}

}  // namespace simcheck::detail::campaign
