#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/search/campaign/config.hpp>

namespace simcheck::detail::campaign {

void Totals::count(const run::Outcome& outcome) {
  ++runs;
  events += outcome.events;
  cut_off_runs += outcome.ended || outcome.rejected || outcome.record.failure ? 0 : 1;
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
  if (plan_problem.empty()) plan_problem = more.plan_problem;
  real_threads = real_threads || more.real_threads;
  tally.add(more.tally);
}

void Totals::require_plans(std::uint64_t least_runs) const {
  if (runs >= least_runs && planless_runs == runs) throw base::UsageError(plan_problem);
}

}  // namespace simcheck::detail::campaign
