#pragma once

#include <memory>
#include <string>
#include <vector>

#include <simcheck/properties/explore/every_choice.hpp>
#include <simcheck/properties/explore/explore.hpp>
#include <simcheck/properties/explore/monitor.hpp>
#include <simcheck/properties/search/process/stopwatch.hpp>

namespace simcheck::detail::explore {

/// What every part of one search shares.
struct Problem {
  [[nodiscard]] const model::ModelType& type() const { return *model->type; }
  [[nodiscard]] const explorable::Explorable& explorable() const { return model->explorable; }
  [[nodiscard]] Monitor& monitor() const { return *options.monitor; }

  [[nodiscard]] bool has_final_properties() const {
    return type().judges_end || explorable().has_done;
  }

  /// Starts a run with the choices of one of `starts`.
  void start(run::Run& run, std::size_t which) const;

  const registry::Model* model = nullptr;
  run::Setup setup;
  ExploreOptions options;
  process::Stopwatch stopwatch;
  Catalogue catalogue;
  std::vector<EveryChoice::Outcome> starts;  // The ways in which the model can start.
  std::vector<Word> unstated;   // Invariants that the start declares and does not state.
  std::uint64_t max_steps = 0;  // The model's own limit on a run.
  std::size_t neighbours = 1;   // The ranks on this machine, this one included.

  // How a stateful search keeps its states.
  bool interned = false;
  bool absolute_time = false;
  std::unique_ptr<explorable::SharedByThreads>* shared = nullptr;
};

/// The doubt of a search that left something beyond its greatest depth.
std::string depth_doubt(const Problem& problem);

/// Replays a record from scratch. If that does not fail as it says, the finding is marked as
/// nondeterministic. A crash is left to the caller, who can replay it in a worker.
verdict::Finding confirm(const Problem& problem, run::Record record);

// Each search fills in a report, whose verdict says only whether something failed.

namespace stateful {
ExploreReport search_states(const Problem& problem);
}  // namespace stateful

namespace stateless {
ExploreReport search_runs(const Problem& problem);
}  // namespace stateless

}  // namespace simcheck::detail::explore
