#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <simcheck/core/systems/cluster/world/world.hpp>
#include <simcheck/core/systems/programs/client_executor.hpp>
#include <simcheck/core/systems/programs/os/machine.hpp>
#include <simcheck/core/systems/programs/plan.hpp>
#include <simcheck/core/systems/programs/tracer/session.hpp>

namespace simcheck::detail::programs {

inline constexpr Word server_exit_property = "server-exit";
inline constexpr Word client_exit_property = "client-exit";

/// The nodes of one run, and the network between them. It lets time pass, and does to processes
/// what a fault means for them. A cluster's World, with no messages in it, keeps the faults that
/// are in force, the disks and the budget.
class Nodes final : private net::Conditions {
 public:
  Nodes(const ProgramPlan& plan, std::unique_ptr<Workload> workload);

  /// Everything below that changes anything must happen while one of these lives.
  class InStep {
   public:
    InStep(Nodes& nodes, Step& step, std::uint64_t schedule);
    InStep(const InStep&) = delete;
    InStep& operator=(const InStep&) = delete;
    ~InStep();

   private:
    os::Surroundings* surroundings_;
    std::uint64_t calls_before_;
    net::Nanoseconds began_;
    tracer::Ticker ticker_;
    tracer::SameTraps traps_;
  };

  [[nodiscard]] const world::World& world() const { return world_; }
  [[nodiscard]] Workload* workload() const { return workload_.get(); }
  [[nodiscard]] const ClientExecutor& tasks() const { return tasks_; }
  ClientExecutor& tasks() { return tasks_; }
  [[nodiscard]] Instant now() const { return world_.now(); }
  [[nodiscard]] bool is_over() const { return surroundings_.is_over(); }
  /// It grows with each thing that happens on the network or to a disk.
  [[nodiscard]] std::uint64_t activity() const { return surroundings_.activity; }
  /// Since when some fault has been in force; nothing if none is.
  [[nodiscard]] std::optional<Instant> faulted_since() const { return faulted_since_; }

  void install_files();
  void start_servers();
  void start_clients();
  /// Until then no fault strikes, since nothing would restart a server that went down.
  void allow_faults() { world_.budget() = cluster::budget_with_script(cluster_plan_); }
  [[nodiscard]] bool servers_listen();
  [[nodiscard]] bool client_commands_ended() const { return running_clients_ == 0; }
  /// What each client waits for, and what it last printed.
  [[nodiscard]] std::string describe_clients() const;
  /// When the longest sleep of any client's process ends.
  [[nodiscard]] Instant end_of_clients_sleep() const;

  /// Lets time pass until `limit`, or until the end of the millisecond in which `done` comes true.
  void run_until(Instant limit, const std::function<bool()>& done);
  void inflict(const ScriptedFault& fault);
  /// Undoes every fault that is in force, and lets no other strike.
  void end_faults();

  /// Stops every process where a debugger can attach to it, until the user says to go on.
  void offer_to_debugger();

 private:
  struct Node {
    std::vector<os::Launch> launches;
    os::NodeClock clock;
    std::unique_ptr<os::Machine> machine;  // Null while the power is off.
    bool is_stopping = false;
    bool disk_has_failed = false;  // Since it was last started.
  };

  net::Nanoseconds latency() override;
  [[nodiscard]] bool reaches(std::uint32_t from, std::uint32_t to) const override;
  std::size_t segment_size(std::size_t left) override;
  int copies_of_datagram() override;
  void observe(const net::Traffic& traffic) override;

  [[nodiscard]] Step& step() const { return *surroundings_.step; }
  [[nodiscard]] bool can_run(NodeId node) const;
  [[nodiscard]] net::Nanoseconds next_event() const;
  void run_instant();
  void run_node(NodeId node);
  void judge_ending(NodeId node, const os::Ending& ending);
  void start(NodeId node);
  void stop(NodeId node);
  void bring_down(NodeId node, bool loses_power);
  void change_clock(const ScriptedFault& fault);
  void note_faults();

  const ProgramPlan* plan_;
  ClusterPlan cluster_plan_;
  world::World world_{cluster_plan_};
  DiskBudget no_disk_faults_;
  os::Surroundings surroundings_;
  std::vector<Node> nodes_;  // Those that run commands.
  std::unique_ptr<Workload> workload_;
  ClientExecutor tasks_;
  std::size_t running_clients_ = 0;
  std::optional<Instant> faulted_since_;
  tracer::OneCore
      one_core_;  // Last, so that the search is free to move while processes are reaped.
};

}  // namespace simcheck::detail::programs
