#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <simcheck/core/kernel/fields/fields.hpp>
#include <simcheck/core/systems/disk/settings.hpp>

namespace simcheck {

/// The steps that strike a cluster, and those that undo them. Each is the verb of its step.
enum class Fault : std::uint8_t {
  crash,  // Power loss: what is not synced may be lost.
  kill,   // The process dies, but the operating system's cache lives on.
  stop,   // The same, after `on_stop`.
  pause,
  partition,  // The nodes named can reach only each other.
  cut,        // The first node can no longer reach the second.
  drop,       // A message in flight from the first node to the second.
  duplicate,
  skew,   // The clock is set to the true time plus the amount.
  jump,   // The clock moves by the amount.
  drift,  // The clock runs fast by the amount, in percent.
  break_disk,
  fill_disk,
  restart,
  resume,
  heal,
  repair_disk,
  stabilise,  // Ends all faults, except on the nodes named.
};

struct ScriptedFault {
  Ticks at = 0;
  Fault fault = Fault::crash;
  std::vector<NodeId> nodes = {};
  std::int64_t amount = 0;
  SIMCHECK_FIELDS(at, fault, nodes, amount)
};

/// How many faults of each kind a search may inject in one run, besides those of the script.
struct FaultBudget {
  /// A budget of this size or more is never spent.
  static constexpr std::uint32_t unlimited = 1'000'000;

  std::uint32_t crashes = 0;
  std::uint32_t kills = 0;
  std::uint32_t stops = 0;
  std::uint32_t pauses = 0;
  std::uint32_t partitions = 0;
  std::uint32_t cuts = 0;
  std::uint32_t drops = 0;
  std::uint32_t duplicates = 0;
  std::uint32_t skews = 0;
  std::uint32_t jumps = 0;
  std::uint32_t drifts = 0;
  std::uint32_t disk_outages = 0;
  DiskBudget disk = {};  // Faults within a handler's I/O, or within a power loss.
  SIMCHECK_FIELDS(shrinkable(crashes), shrinkable(kills), shrinkable(stops), shrinkable(pauses),
                  shrinkable(partitions), shrinkable(cuts), shrinkable(drops),
                  shrinkable(duplicates), shrinkable(skews), shrinkable(jumps), shrinkable(drifts),
                  shrinkable(disk_outages), disk)
};

/// How far a fault may go.
struct FaultLimits {
  Ticks pause = 100;  // In the bounded envelope.
  Ticks skew = 100;
  Ticks jump = 100;
  std::int64_t drift = 10;     // In percent.
  bool restarts = true;        // Otherwise a node stays down until `stabilise`.
  std::uint32_t outcasts = 0;  // Nodes that `stabilise` may leave as they are; always a minority.
  bool lasting_cuts = false;   // An outcast keeps its one-way cuts too.
  SIMCHECK_FIELDS(fixed(pause), fixed(skew), fixed(jump), fixed(drift), fixed(restarts),
                  shrinkable(outcasts), fixed(lasting_cuts))
};

struct NetworkSettings {
  Ticks min_latency = 1;
  Ticks max_latency = 10;
  bool fifo = false;             // Each link keeps its messages in order.
  bool partitions_hold = false;  // A cut link keeps its messages until it heals; else loses them.
  bool crashes_drop = false;     // What is on its way to a node dies with it; else it flies on.
  SIMCHECK_FIELDS(fixed(min_latency), fixed(max_latency), fixed(fifo), fixed(partitions_hold),
                  fixed(crashes_drop))
};

/// A system's own Plan derives from this one. It sets its defaults in its constructor, and may have
/// a field list of its own, with those of these fields that are to be parameters.
struct ClusterPlan {
  static constexpr std::uint32_t max_nodes = 1'000'000;

  std::uint32_t nodes = 3;
  std::uint32_t clients = 0;  // Further nodes, which no crash, pause or partition touches.
  Timing timing = Timing::asynchronous;
  Ticks horizon = 1000;  // When the run ends or, if it is to settle, stabilises.
  Ticks settle = 0;      // How long `eventually` has after that; 0 for no `stabilise` step.
  std::uint64_t max_steps = 100'000;
  NetworkSettings network = {};
  DiskSettings disk = {};
  FaultBudget faults = {};
  FaultLimits limits = {};
  std::vector<ScriptedFault> script = {};
  // A system that gives its nodes roles would fail for want of one, if the shrinker could drop it.
  SIMCHECK_FIELDS(fixed(nodes), fixed(clients), fixed(timing), shrinkable(horizon), fixed(settle),
                  fixed(max_steps), network, disk, faults, limits, shrinkable(script))
};

namespace detail::cluster {

/// Why a plan whose field list has these names is impossible; empty if it is not.
std::string validate_cluster_plan(const ClusterPlan& plan, const std::vector<std::string>& fields);

/// The same for one fault, whatever its time.
std::string validate_fault(const ScriptedFault& scripted, const ClusterPlan& plan);

/// The plan's budget, with room for its script.
FaultBudget budget_with_script(const ClusterPlan& plan);

}  // namespace detail::cluster
}  // namespace simcheck
