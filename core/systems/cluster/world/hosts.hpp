#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <simcheck/core/systems/cluster/plan.hpp>
#include <simcheck/core/systems/cluster/world/clock.hpp>
#include <simcheck/core/systems/disk/disk.hpp>

namespace simcheck::detail::world {

/// The machine that a node runs on.
struct Host {
  enum class Status : std::uint8_t { down, running, paused };

  Status status = Status::down;
  bool outcast = false;  // `stabilise` left it as it was.
  bool disk_is_out = false;
  bool halted = false;     // Its node has ended its own process, in the handler that is running.
  std::uint32_t side = 0;  // Of the partitions in force.
  std::uint32_t life = 0;  // Counts its starts.
  NodeClock clock;
  SIMCHECK_FIELDS(status, outcast, disk_is_out, side, bookkeeping(life), clock)
};

/// The machines of a cluster, with their clocks and disks. It counts those that are faulted, so
/// that the steps of a healthy cluster need not look at any.
class Hosts {
 public:
  explicit Hosts(const ClusterPlan& plan) : plan_(&plan), hosts_(plan.nodes + plan.clients) {}

  [[nodiscard]] const ClusterPlan& plan() const { return *plan_; }
  [[nodiscard]] std::uint32_t size() const { return plan_->nodes + plan_->clients; }
  [[nodiscard]] bool is_client(NodeId node) const { return node.index >= plan_->nodes; }
  const Host& operator[](NodeId node) const { return hosts_[node.index]; }
  [[nodiscard]] const std::vector<Host>& all() const { return hosts_; }

  // Processes.

  [[nodiscard]] bool is_down(NodeId node) const {
    return not_running_ > 0 && hosts_[node.index].status == Host::Status::down;
  }
  [[nodiscard]] bool is_paused(NodeId node) const {
    return not_running_ > 0 && hosts_[node.index].status == Host::Status::paused;
  }
  /// Whether that life of the node is the one that is running, fenced or not.
  [[nodiscard]] bool is_running(NodeId node, std::uint32_t life) const {
    const Host& host = hosts_[node.index];
    return host.life == life && host.status == Host::Status::running;
  }
  /// Whether the node's process has ended within the handler that is still running.
  [[nodiscard]] bool is_fenced(NodeId node) const {
    return hosts_[node.index].halted || (has_disks() && disks_[node.index].fenced());
  }

  void switch_all_on();
  void set_status(NodeId node, Host::Status status, Step& step);
  void begin_life(NodeId node) { ++hosts_[node.index].life; }
  void halt(NodeId node);
  void set_outcast(NodeId node, bool outcast) { hosts_[node.index].outcast = outcast; }

  NodeClock& clock(NodeId node) { return hosts_[node.index].clock; }

  // Partitions.

  [[nodiscard]] bool is_partitioned() const { return partitioned_ > 0; }
  void set_side(NodeId node, std::uint32_t side, Step& step);

  // Disks. There are none until a node uses one, so that other clusters do not pay for them.

  [[nodiscard]] bool has_disks() const { return !disks_.empty(); }
  [[nodiscard]] const std::vector<Disk>& disks() const { return disks_; }
  Disk& disk(NodeId node) {
    if (!has_disks()) [[unlikely]] {
      disks_.assign(size(), Disk(plan_->disk));
    }
    return disks_[node.index];
  }
  [[nodiscard]] std::optional<std::string_view> peek(NodeId node, std::string_view path) const;
  void set_disk_out(NodeId node, bool out);

  /// Whether any host is down, paused or partitioned, or has a disk that is out of order.
  [[nodiscard]] bool any_faulted() const { return not_running_ + partitioned_ + disks_out_ > 0; }

  // As a state.

  void assign(std::vector<Host> hosts, std::vector<Disk> disks);
  void loaded();
  void verify() const;

 private:
  const ClusterPlan* plan_;
  std::vector<Host> hosts_;
  std::vector<Disk> disks_;
  std::uint32_t not_running_ = size();
  std::uint32_t partitioned_ = 0;
  std::uint32_t disks_out_ = 0;

 public:
  SIMCHECK_FIELDS(per_node(hosts_), per_node(disks_))
};

}  // namespace simcheck::detail::world
