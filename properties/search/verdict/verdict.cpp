#include <fmt/format.h>

#include <simcheck/core/kernel/fields/names.hpp>
#include <simcheck/properties/search/verdict/verdict.hpp>

namespace simcheck::detail::verdict {
namespace {

void judge_effort(const Coverage& coverage, Assessment& assessment) {
  std::vector<std::string>& doubts = assessment.doubts;
  if (coverage.interrupted) doubts.emplace_back("the search was interrupted");
  if (coverage.checked == 0) {
    doubts.push_back(fmt::format("no {} was checked", coverage.unit));
  } else if (coverage.ended_by_known == coverage.checked) {
    doubts.push_back(fmt::format("every {} ended at a known failure, which hides what lies past it",
                                 coverage.unit));
  } else if (coverage.steps == 0) {
    doubts.emplace_back("no run took a step");
  }
}

void judge_cut_offs(const Coverage& coverage, Assessment& assessment) {
  const bool none_ended =
      coverage.cut_off > 0 && coverage.cut_off + coverage.ended_by_known == coverage.checked;
  const bool has_goals = !coverage.tally.properties_of(PropertyKind::eventually).empty();
  if (none_ended && (coverage.judges_end || has_goals)) {
    assessment.doubts.emplace_back(
        "every run was cut off at the model's max_steps, so what must hold at the end was never "
        "checked");
  }
}

void judge_properties(const Coverage& coverage, Leniency leniency, Assessment& assessment) {
  const model::Tally& tally = coverage.tally;
  auto& unreached = leniency.allow_unreached ? assessment.warnings : assessment.doubts;
  for (const auto& [name, count] : tally.properties_of(PropertyKind::sometimes)) {
    if (count == 0) unreached.push_back(fmt::format("no run reached {}", name.text()));
  }
  for (const auto& [name, count] : tally.gave_up) {
    assessment.doubts.push_back(
        fmt::format("{} could not be decided {} times", name.text(), count));
  }
  for (const auto& [name, count] : tally.faults) {
    if (count > 0) continue;
    assessment.warnings.push_back(fmt::format("the fault {} never took effect", name.text()));
  }
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  return fields::enumerator_names<Verdict>().at(static_cast<std::size_t>(verdict));
}

Assessment judge(const Coverage& coverage, Leniency leniency) {
  if (coverage.failed) return {.verdict = Verdict::failed, .warnings = coverage.warnings};
  Assessment assessment{.doubts = coverage.doubts, .warnings = coverage.warnings};
  judge_effort(coverage, assessment);
  judge_cut_offs(coverage, assessment);
  judge_properties(coverage, leniency, assessment);
  if (!assessment.doubts.empty()) assessment.verdict = Verdict::inconclusive;
  return assessment;
}

}  // namespace simcheck::detail::verdict
