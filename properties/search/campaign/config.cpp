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

  const auto add_counts = [](model::Counts& sum, const model::Counts& counts) {
    for (const auto& [name, count] : counts) sum[name] += count;
  };
  for (std::size_t kind = 0; kind < tally.properties.size(); ++kind) {
    add_counts(tally.properties[kind], more.tally.properties[kind]);
  }
  add_counts(tally.faults, more.tally.faults);
  add_counts(tally.counters, more.tally.counters);
  add_counts(tally.gave_up, more.tally.gave_up);
}

}  // namespace simcheck::detail::campaign
