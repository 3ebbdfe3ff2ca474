#pragma once

#include <optional>
#include <string>

#include <simcheck/properties/search/campaign/requests.hpp>
#include <simcheck/properties/search/process/worker.hpp>

namespace simcheck::detail::campaign {

/// Runs records in a worker, so that a crash or a hang is an outcome like any other. The worker is
/// replaced when it dies.
class Sandbox {
 public:
  explicit Sandbox(process::ForkServer& server, process::Timeout wait = {})
      : timeout(wait), server_(&server) {}

  /// The next request goes to a worker that has done nothing yet.
  void refresh() { worker_.reset(); }

  /// The reply to any task, or nothing if the worker died.
  template <class Task>
  std::optional<typename Task::Reply> ask(const Task& task) {
    worker().send(task, timeout);
    std::optional<typename Task::Reply> reply = worker().template receive<Task>();
    take_stock(reply.has_value());
    return reply;
  }

  /// For a task that keeps a journal: its outcome, or else the one that the journal tells.
  template <class Task>
  run::Outcome outcome_of(const Task& task) {
    std::optional<run::Outcome> outcome = ask(task);
    return std::move(outcome ? *outcome : remains_.value());
  }

  run::Outcome replay(ReplayRequest request);
  /// Why the last replay, if it did not fail, has not passed either.
  [[nodiscard]] const std::vector<std::string>& doubts() const { return doubts_; }

  std::string trace(const run::Record& record, bool with_states = false);

  /// Whether any of its workers has hung.
  [[nodiscard]] bool has_hung() const { return hangs_ > 0; }

  process::Timeout timeout;

 private:
  process::Worker& worker();
  std::optional<run::Outcome> try_replay(const ReplayRequest& request);
  void take_stock(bool replied);

  process::ForkServer* server_;
  std::optional<process::Worker> worker_;
  std::optional<run::Outcome> remains_;  // Of the last worker that died.
  std::vector<std::string> doubts_;
  std::uint64_t hangs_ = 0;
};

/// The timeout that the user asked for, or else the model's own, or else the usual one.
process::Timeout timeout_for(const model::ModelType& type, std::optional<double> seconds);

/// Whether what a process did before could change this failure, or the failure ends the process.
bool needs_fresh_worker(const model::Failure& failure);

}  // namespace simcheck::detail::campaign
