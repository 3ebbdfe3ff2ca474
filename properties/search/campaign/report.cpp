#include <fmt/format.h>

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
  verdict::Coverage coverage = report.coverage();
  coverage.judges_end = model.type->judges_end;
  coverage.states_properties = !model.has_expectations;
  coverage.judges_plan =
      report.tally.states_properties && registry::Plans(model, options.settings).vary();
  static_cast<verdict::Assessment&>(report) = verdict::judge(coverage, {options.allow_unreached});
}

}  // namespace simcheck::detail::campaign
