#include <simcheck/properties/search/campaign/config.hpp>

namespace simcheck::detail::campaign {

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

}  // namespace simcheck::detail::campaign
