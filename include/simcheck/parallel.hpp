#pragma once

// Universes of actors, which run on any number of threads. See docs/reference/parallel.md.

#include <simcheck/core/systems/parallel/engine.hpp>
#include <simcheck/core/systems/parallel/process.hpp>
#include <simcheck/core/systems/parallel/shared.hpp>
#include <simcheck/core/systems/parallel/universe_model.hpp>
#include <simcheck/simcheck.hpp>

/// SIMCHECK_MODEL for a universe, which `run --jobs N` then runs on N threads.
#define SIMCHECK_UNIVERSE(Type, name)                                                              \
  [[maybe_unused]] static const ::simcheck::Registration SIMCHECK_DETAIL_UNIQUE(simcheck_model_) = \
      ::simcheck::detail::parallel::register_universe<Type>(name)

namespace simcheck::detail::parallel {

template <class U>
registry::RunSummary summary_of_universe(const run::Setup& setup, std::optional<unsigned> jobs) {
  const model::PlanOf<U> plan = model::plan_from<U>(setup.plan);
  const U universe =
      model::make_model<U>(plan, model::model_type<UniverseModel<U>>().bug_number(setup.bug));
  const UniverseOutcome<U> outcome = run_universe(universe, {.threads = jobs.value_or(0)});

  registry::RunSummary summary{outcome.events, outcome.digest, outcome.failure};
  for (const auto& [name, count] : outcome.counters) summary.counters[Word::intern(name)] = count;
  if (jobs) {
    summary.counters["rollbacks"] += outcome.speculation.rollbacks;
    summary.counters["events-undone"] += outcome.speculation.events_undone;
  }
  return summary;
}

template <class U>
Registration register_universe(std::string_view name) {
  return registry::register_model<UniverseModel<U>>(name, summary_of_universe<U>);
}

}  // namespace simcheck::detail::parallel
