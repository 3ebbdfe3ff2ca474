#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/search/campaign/config.hpp>

namespace simcheck::detail::campaign {

void Totals::count(const run::Outcome& outcome, bool stopped_early) {
  ++runs;
  events += outcome.events;
  if (outcome.ended || outcome.rejected || outcome.record.failure) return;
  ++(stopped_early ? stopped_runs : cut_off_runs);
}

void Totals::count_planless(const char* problem) {
  ++runs;
  if (planless_runs++ == 0) plan_problem = problem;
}

void Totals::add(const Totals& more) {
  runs += more.runs;
  events += more.events;
  audited_runs += more.audited_runs;
  cut_off_runs += more.cut_off_runs;
  known_runs += more.known_runs;
  late_runs += more.late_runs;
  planless_runs += more.planless_runs;
  continued_runs += more.continued_runs;
  stopped_runs += more.stopped_runs;
  if (plan_problem.empty()) plan_problem = more.plan_problem;
  real_threads = real_threads || more.real_threads;
  tally.add(more.tally);
}

void Totals::require_plans(std::uint64_t least_runs) const {
  if (runs >= least_runs && planless_runs == runs) throw base::UsageError(plan_problem);
}

}  // namespace simcheck::detail::campaign
