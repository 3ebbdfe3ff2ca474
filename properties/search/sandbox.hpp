#pragma once

#include <optional>
#include <string>

#include <simcheck/properties/search/worker.hpp>

namespace simcheck::detail::search {

/// Runs records in a worker, so that a crash or a hang is an outcome like any other. The worker is
/// replaced when it dies.
class Sandbox {
 public:
  explicit Sandbox(ForkServer& server, Patience wait = {}) : patience(wait), server_(&server) {}

  /// The next request goes to a worker that has done nothing yet.
  void refresh() { worker_.reset(); }

  run::Outcome replay(ReplayRequest request);
  run::Outcome rerun(const RerunRequest& request);
  run::Outcome search_around(const run::Record& record);
  std::string trace(const run::Record& record, bool with_states = false);

  // These give nothing if the worker died.

  std::optional<shrink::Shrunk> shrink(const ShrinkRequest& request);
  std::optional<model::Tally> survey(const SurveyRequest& request);

  Patience patience;

 private:
  template <class Task>
  std::optional<typename Task::Reply> ask(const Task& task);
  template <class Task>
  run::Outcome ask_for_outcome(const Task& task);

  ForkServer* server_;
  std::optional<Worker> worker_;
  std::optional<run::Outcome> remains_;  // Of the last worker that died.
};

/// Whether what a process did before could change this failure, or the failure ends the process.
bool needs_fresh_worker(const model::Failure& failure);

}  // namespace simcheck::detail::search
