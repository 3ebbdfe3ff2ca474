#include <fmt/format.h>

#include <simcheck/properties/search/campaign.hpp>
#include <simcheck/properties/search/interrupt.hpp>

// A pass must mean something: whatever the runs could not show makes a campaign inconclusive.
namespace simcheck::detail::search {

void judge(CampaignReport& report, const Model& model, const CampaignOptions& options) {
  report.doubts.clear();
  report.verdict = Verdict::failed;
  if (!report.findings.empty()) return;

  const model::Tally& tally = report.tally;
  if (interrupted()) report.doubts.emplace_back("the search was interrupted");
  for (const auto& [name, count] : tally.properties_of(PropertyKind::sometimes)) {
    if (count > 0) continue;
    (options.allow_unreached ? report.warnings : report.doubts)
        .push_back(fmt::format("no run reached {}", name.text()));
  }
  for (const auto& [name, count] : tally.gave_up) {
    report.doubts.push_back(fmt::format("{} could not be decided {} times", name.text(), count));
  }
  const bool judges_end =
      model.type->judges_end || !tally.properties_of(PropertyKind::eventually).empty();
  if (judges_end && report.runs > 0 && report.cut_off_runs == report.runs) {
    report.doubts.emplace_back(
        "every run was cut off at the model's max_steps, so what must hold at the end was never "
        "checked");
  }
  if (report.runs > 0 && report.events == 0 && report.known.empty()) {
    report.doubts.emplace_back("no run took a step");
  }
  for (const auto& [name, count] : tally.faults) {
    if (count > 0) continue;
    report.warnings.push_back(fmt::format("the fault {} never took effect", name.text()));
  }
  report.verdict = report.doubts.empty() ? Verdict::passed : Verdict::inconclusive;
}

}  // namespace simcheck::detail::search
