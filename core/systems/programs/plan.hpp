#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <simcheck/core/systems/cluster/plan.hpp>

/// The field list of a plan that derives from ProgramPlan: all of that one's fields, and then
/// these.
#define SIMCHECK_PROGRAM_FIELDS(...)                                                              \
  SIMCHECK_FIELDS(fixed(servers), fixed(clients), fixed(client_tasks), fixed(environment),        \
                  fixed(files), fixed(operations), fixed(warm_up), fixed(horizon), fixed(outage), \
                  fixed(settle), fixed(sync_time), fixed(fail_stop), fixed(spin_seconds),         \
                  fixed(max_calls), range(entropy, 0, 65535), network, disk, faults, limits,      \
                  shrinkable(script), fixed(executables) __VA_OPT__(, ) __VA_ARGS__)

namespace simcheck {

/// Which programs run, and what may happen to them. Times are in milliseconds.
struct ProgramPlan {
  struct Network {
    Ticks min_latency = 1;
    Ticks max_latency = 10;
    SIMCHECK_FIELDS(fixed(min_latency), fixed(max_latency))
  };

  struct FileHash {
    std::string path;
    std::string hash;
    SIMCHECK_FIELDS(path, hash)
  };

  // Each of these is a node. They are numbered from n1, in this order.
  std::vector<std::string> servers = {};
  std::vector<std::string> clients = {};
  std::uint32_t client_tasks = 0;  // Clients that perform the operations of a Workload.

  std::vector<std::string> environment = {};  // NAME=VALUE, for every command.
  std::vector<std::string> files = {};        // Copied into the working directory of each node.

  std::uint32_t operations = 30;  // The most that client tasks perform in a run.
  Ticks warm_up = 0;              // From when every server listens until the clients start.
  Ticks horizon = 60'000;         // From then until faults end.
  Ticks outage = 5000;            // The longest that a fault stays in force.
  Ticks settle = 600'000;         // What the clients have to end in, once faults have.
  Ticks sync_time = 1;
  bool fail_stop = false;  // A server may exit once a fault has struck its disk.

  double spin_seconds = 2;  // Of real processor time, between two system calls of a thread.
  std::uint64_t max_calls = 2'000'000;
  std::uint32_t entropy = 0;  // What the programs' random numbers follow from.

  Network network = {};
  DiskSettings disk = {};
  FaultBudget faults = {.disk = {.damage = 3}};
  FaultLimits limits = {};
  std::vector<ScriptedFault> script = {};
  std::vector<FileHash> executables = {};  // A record keeps them here.

  SIMCHECK_PROGRAM_FIELDS()
};

namespace detail::programs {

/// The same nodes and faults as a cluster's plan.
ClusterPlan cluster_plan_of(const ProgramPlan& plan);

/// Why the plan is impossible, or cannot be run here; empty if all is well.
std::string validate_plan(const ProgramPlan& plan, bool has_operations);

/// Those of the files that the commands name, as they are now.
std::vector<ProgramPlan::FileHash> hash_executables(const ProgramPlan& plan);

/// Makes a plan what a record keeps: its script becomes a budget, and it gains the hashes.
void prepare_for_record(ProgramPlan& plan);

}  // namespace detail::programs
}  // namespace simcheck
