#include <fmt/format.h>

#include <algorithm>

#include <simcheck/properties/explore/stateful/state_search.hpp>
#include <simcheck/properties/explore/stateful/vetting.hpp>
#include <simcheck/properties/ranks/ranks.hpp>

// Most models need one pass over their states. This decides when another is needed.
namespace simcheck::detail::explore::stateful {
namespace {

bool has_failed(const ExploreReport& report) { return report.verdict == verdict::Verdict::failed; }

bool left_nothing(const ExploreReport& report) {
  return !has_failed(report) && report.evidence.doubts.empty();
}

/// A depth-first path may be far longer than its failure needs, and too long to shrink.
ExploreReport search_for_short_record(Problem problem) {
  ExploreReport report = search_once(problem);
  if (problem.options.traversal != Traversal::depth || !has_failed(report) || report.finding)
    return report;
  problem.options.traversal = Traversal::breadth;
  ExploreReport again = search_once(problem);
  again.warnings = {report.warnings.front() + ", so it was sought again, breadth first"};
  return again.finding ? again : report;
}

std::optional<run::Record> vet(const Problem& problem) {
  Monitor& monitor = problem.monitor();
  if (monitor.orders().skip_vetting) return std::nullopt;
  monitor.set_vetting(true);
  std::optional<run::Record> failed_walk = vet_field_list(problem);
  monitor.leave_model();
  if (problem.options.symmetry) vet_symmetry(problem);
  monitor.set_vetting(false);
  return failed_walk;
}

struct VettedSearch {
  ExploreReport report;
  std::optional<run::Record> failed_walk;
};

VettedSearch vet_and_search(Problem problem) {
  std::unique_ptr<explorable::SharedByThreads> shared;
  problem.shared = &shared;
  std::optional<run::Record> failed_walk = vet(problem);
  ExploreReport report = search_for_short_record(problem);
  report.interned = problem.interned;
  report.reduced = problem.options.symmetry || problem.options.partial_order;
  return {std::move(report), std::move(failed_walk)};
}

/// Uses the model's own stepper if it can, and leaves in the problem what it came to.
VettedSearch search_with_best_stepper(Problem& problem) {
  ExploreOptions& options = problem.options;
  const bool has_own = problem.explorable().create_own_stepper != nullptr;
  std::string obstacle = "its states are kept whole";
  // The numbers of interned parts mean nothing to another rank, and hide the names of nodes.
  if (has_own && options.peers == nullptr && !options.symmetry && !options.whole_states) {
    try {
      problem.interned = true;
      return vet_and_search(problem);
    } catch (const explorable::Unsuitable& unsuitable) {
      problem.monitor().set_vetting(false);
      obstacle = unsuitable.reason;
    }
  }
  problem.interned = false;
  const bool loses_reduction =
      has_own && std::exchange(options.partial_order, options.partial_order && !has_own);
  VettedSearch search = vet_and_search(problem);
  if (loses_reduction) {
    search.report.warnings.push_back("--partial-order cannot reduce this cluster, since " +
                                     obstacle);
  }
  return search;
}

/// The first pass merged states that differ only in the time. That is wrong if the model can tell.
ExploreReport reconsider_time(Problem problem, ExploreReport merged) {
  const bool can_tell = merged.evidence.read_clock;
  if (merged.evidence.asynchronous || (!can_tell && problem.explorable().reports_clock_reads))
    return merged;
  merged.shortest = merged.shortest && !can_tell;
  // A cycle may close only if the time is left out, but any other failure is real.
  const bool has_cycle = can_tell && merged.finding && merged.finding->record.loop;
  if (!left_nothing(merged) && !has_cycle) return merged;

  // There may be no end to the times. A model that is known to read them gets a few seconds' worth
  // of states, and one that merely could gets a few hundredths of a second.
  ExploreOptions& options = problem.options;
  const bool has_limit = options.max_states || options.seconds || options.memory;
  if (!can_tell || !has_limit) options.max_states = can_tell ? 2'000'000 : 50'000;
  problem.interned = false;
  problem.absolute_time = true;
  ExploreReport absolute = search_for_short_record(problem);
  absolute.absolute_time = true;
  absolute.reduced = merged.reduced;
  if (has_failed(absolute)) return absolute;
  if (has_cycle && !left_nothing(absolute)) return merged;
  if (can_tell) return absolute;
  if (!left_nothing(absolute)) {
    merged.assumptions.emplace_back(
        "the model goes on alike from states that differ only in the time");
  }
  return merged;
}

}  // namespace

ExploreReport search_states(const Problem& original) {
  Problem problem = original;
  auto [report, failed_walk] = search_with_best_stepper(problem);
  if (problem.explorable().shifts_time) report = reconsider_time(problem, std::move(report));

  const ExploreOptions& options = problem.options;
  if (failed_walk && left_nothing(report)) {
    report.verdict = verdict::Verdict::failed;
    report.warnings.emplace_back(
        "a random walk fails although no stored state does, so states that count as the same "
        "differ in something that matters");
    const bool reports = options.peers == nullptr || options.peers->is_first();
    if (reports) report.finding = confirm(problem, std::move(*failed_walk));
  }
  return std::move(report);
}

}  // namespace simcheck::detail::explore::stateful
