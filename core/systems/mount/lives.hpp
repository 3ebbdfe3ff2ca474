#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include <simcheck/core/kernel/model/action.hpp>
#include <simcheck/core/kernel/model/scheduler.hpp>
#include <simcheck/core/systems/mount/crash_plan.hpp>
#include <simcheck/core/systems/mount/mount.hpp>

namespace simcheck::detail::mount {

/// What one process of a crash test does, from its start to its end or its crash.
enum class Job : std::uint8_t { prepare, workload, recover, none };

/// The order of a crash test's processes, and the disk that they share.
///
/// A recovery follows every workload, every power loss and every recovery that crashed. The power
/// may fail after any process; a crash with no power loss after it is a kill.
class Lives {
 public:
  Lives(const std::string& directory, const DiskRules& rules, const FileFaults& faults,
        std::uint32_t rounds, bool prepares);

  static std::string validate(const DiskRules& rules);
  void start(Step& step) const;

  [[nodiscard]] bool may_lose_power() const { return power_losses_ > 0 && has_written_; }

  // These are for the time between two processes.
  void actions(Actions& enabled) const;
  [[nodiscard]] std::optional<Action> calm() const;
  std::optional<Action> draw(Scheduler& scheduler) const;
  /// Returns the job of the process that the action begins, if it begins one.
  Job apply(const Action& action, Step& step);

  /// Runs some or all of the process's code. `options` need no faults.
  void run(Step& step, const std::function<void()>& code, RunOptions options);
  [[nodiscard]] bool has_crashed() const { return disk_.fenced(); }
  void end_process(Step& step);

  /// The sizes of the files, for people to see.
  [[nodiscard]] Value view() const;

  void loaded() { mounted_.forget_open_files(); }

 private:
  Mounted mounted_;
  mutable std::optional<Ratio> crash_odds_;  // The search's affair, and no part of the state.

  Disk disk_;
  DiskBudget budget_;
  CallFaults call_faults_;
  std::uint32_t power_losses_;
  std::uint32_t rounds_;      // The workloads that have not begun.
  Job job_;                   // The one in progress, or else the next.
  bool has_written_ = false;  // Since the last power loss.

 public:
  SIMCHECK_FIELDS(disk_, budget_, call_faults_, power_losses_, rounds_, job_, has_written_)
};

}  // namespace simcheck::detail::mount
