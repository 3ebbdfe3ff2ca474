#pragma once

#include <cstdint>
#include <unordered_map>

#include <simcheck/core/systems/cluster/context.hpp>
#include <simcheck/core/systems/tasks/executor.hpp>

namespace simcheck::detail::task_nodes {

/// Runs the tasks of one life of one node, a turn of one task to each of the cluster's steps.
///
/// A message or a deadline gives the turn to the task that waits for it. Any other ready task has a
/// timer of its own name and no delay, so the cluster decides the order, and records name it.
class NodeExecutor final : public tasks::Executor {
 public:
  explicit NodeExecutor(const NodeContext& context) : context_(context) {}
  ~NodeExecutor() override { destroy_tasks(); }

  void start(Task<> main);

  /// Wakes a task if need be, and runs it now.
  void give_turn(tasks::SpawnedTask& task);

  /// Throws std::logic_error for a timer that no task is behind.
  void on_timer(Word name);

  bool arm(tasks::Timer& timer, Ticks delay) override;
  void disarm(tasks::Timer& timer) override;
  Instant read_clock() override { return context_.now(); }
  [[nodiscard]] Word lane_of(const tasks::SpawnedTask& /*task*/) const override {
    return context_.self();
  }

 private:
  struct Alarm {
    Word name;
    tasks::Timer* timer;
  };

  void offer_turns();

  NodeContext context_;
  std::unordered_map<std::uint64_t, Alarm> alarms_;  // By the key of their names.
};

}  // namespace simcheck::detail::task_nodes
