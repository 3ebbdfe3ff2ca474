#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include <simcheck/core/kernel/fields/names.hpp>
#include <simcheck/properties/search/verdict/summary.hpp>
#include <simcheck/properties/search/verdict/verdict.hpp>

namespace simcheck::detail::verdict {
namespace {

using Lines = std::vector<std::string>;

/// Workers meet names in different orders, and a report must not show that.
std::vector<std::pair<std::string, std::uint64_t>> by_name(const model::Counts& counts) {
  std::vector<std::pair<std::string, std::uint64_t>> sorted;
  for (const auto& [name, count] : counts) sorted.emplace_back(name.text(), count);
  std::ranges::sort(sorted);
  return sorted;
}

std::uint64_t sum_of(const model::Counts& counts) {
  std::uint64_t sum = 0;
  for (const auto& [name, count] : counts) sum += count;
  return sum;
}

void judge_effort(const Coverage& coverage, Lines& doubts) {
  if (coverage.interrupted) doubts.emplace_back("the search was interrupted");
  if (coverage.checked == 0) {
    doubts.push_back(fmt::format("no {} was checked", coverage.unit));
  } else if (coverage.ended_by_known > 0 &&
             coverage.ended_by_known + sum_of(coverage.tally.rejected) >= coverage.checked) {
    doubts.push_back(fmt::format("every {} ended at a known failure, which hides what lies past it",
                                 coverage.unit));
  } else if (coverage.steps == 0 && !coverage.judges_plan) {
    doubts.emplace_back("no run took a step");
  }
}

void judge_rejections(const Coverage& coverage, Lines& doubts) {
  // RapidCheck, too, gives up at ten discarded cases for each one that counts.
  constexpr std::uint64_t most_for_each_accepted = 10;
  const std::uint64_t rejected = std::min(sum_of(coverage.tally.rejected), coverage.checked);
  if (rejected <= most_for_each_accepted * (coverage.checked - rejected)) return;
  const auto places = by_name(coverage.tally.rejected);
  const auto& [place, count] =
      *std::ranges::max_element(places, {}, [](const auto& entry) { return entry.second; });
  doubts.push_back(fmt::format("nearly every {} was rejected: {} of {} by {}", coverage.unit,
                               std::min(count, coverage.checked), coverage.checked, place));
}

void judge_ends(const Coverage& coverage, Assessment& assessment) {
  if (!coverage.judges_end || coverage.cut_off == 0 || !coverage.tally.unmet.empty()) return;
  const std::uint64_t unended =
      coverage.cut_off + coverage.ended_by_known + sum_of(coverage.tally.rejected);
  if (unended >= coverage.checked) {
    assessment.doubts.emplace_back(
        "every run was cut off at the model's max_steps, so what must hold at the end was never "
        "checked");
  } else {
    assessment.warnings.push_back(
        fmt::format("what must hold at the end was not checked in {} cut off at max_steps",
                    counted(coverage.cut_off, coverage.unit)));
  }
}

void judge_properties(const Coverage& coverage, Leniency leniency, Assessment& assessment) {
  const model::Tally& tally = coverage.tally;
  Lines& unreached = leniency.allow_unreached ? assessment.warnings : assessment.doubts;
  for (const auto& [name, count] : by_name(tally.properties_of(PropertyKind::sometimes))) {
    if (count == 0) unreached.push_back(fmt::format("no run reached {}", name));
  }
  // A property that is only ever stated by `fail` is never stated by correct code, so only a goal
  // can be insisted on.
  for (const auto kind : {PropertyKind::always, PropertyKind::eventually, PropertyKind::at_end}) {
    Lines unstated;
    for (const Word name : tally.never_stated(kind)) {
      unstated.push_back(fmt::format("{} was declared, and no run stated it", name.text()));
    }
    std::ranges::sort(unstated);
    std::ranges::move(
        unstated,
        std::back_inserter(kind == PropertyKind::eventually ? unreached : assessment.warnings));
  }
  if (coverage.states_properties && !tally.states_properties && coverage.checked > 0) {
    assessment.warnings.emplace_back(
        "no run stated a property, so only a crash, a hang or an exception could have failed");
  }
  for (const auto& [name, count] : by_name(tally.faults)) {
    if (count == 0)
      assessment.warnings.push_back(fmt::format("the fault {} never took effect", name));
  }
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  return fields::enumerator_names<Verdict>().at(static_cast<std::size_t>(verdict));
}

Lines doubts_in(const model::Tally& tally) {
  Lines doubts;
  for (const auto& [reason, count] : by_name(tally.inconclusive)) doubts.push_back(reason);
  for (const auto& [name, count] : by_name(tally.gave_up)) {
    doubts.push_back(fmt::format("{} could not be decided {}", name, counted(count, "time")));
  }
  for (const auto& [goal, count] : by_name(tally.unmet)) {
    const std::string lack = goal == model::not_done.text()        ? "before done() held"
                             : goal == model::goals_to_come.text() ? "before the goals were stated"
                                                                   : "with " + goal + " unmet";
    doubts.push_back(fmt::format("{} cut off at max_steps {}",
                                 count == 1 ? "1 run was" : counted(count, "run") + " were", lack));
  }
  return doubts;
}

Assessment judge(const Coverage& coverage, Leniency leniency) {
  const model::Tally& tally = coverage.tally;
  Assessment assessment{.warnings = coverage.warnings};
  for (const auto& [text, count] : by_name(tally.assumptions))
    assessment.assumptions.push_back(text);
  for (const auto& [text, count] : by_name(tally.warnings)) assessment.warnings.push_back(text);
  if (coverage.real_threads) {
    assessment.warnings.emplace_back(
        "the model started real threads, whose order no search controls; see SIMCHECK_THREADS");
  }
  if (coverage.failed) {
    assessment.verdict = Verdict::failed;
    return assessment;
  }
  assessment.doubts = coverage.doubts;
  judge_effort(coverage, assessment.doubts);
  judge_rejections(coverage, assessment.doubts);
  std::ranges::move(doubts_in(tally), std::back_inserter(assessment.doubts));
  judge_ends(coverage, assessment);
  judge_properties(coverage, leniency, assessment);
  if (!assessment.doubts.empty()) assessment.verdict = Verdict::inconclusive;
  return assessment;
}

}  // namespace simcheck::detail::verdict
