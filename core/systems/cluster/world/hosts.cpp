#include <algorithm>
#include <utility>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/cluster/world/hosts.hpp>
#include <simcheck/core/systems/cluster/world/tracing.hpp>

namespace simcheck::detail::world {
namespace {

bool is_not_running(const Host& host) { return host.status != Host::Status::running; }
bool is_on_a_side(const Host& host) { return host.side != 0; }
bool has_disk_out(const Host& host) { return host.disk_is_out; }

std::uint32_t count_hosts(const std::vector<Host>& hosts, bool (*counts)(const Host&)) {
  return static_cast<std::uint32_t>(std::ranges::count_if(hosts, counts));
}

}  // namespace

void Hosts::switch_all_on() {
  for (Host& host : hosts_) host.status = Host::Status::running;
  not_running_ = 0;
}

void Hosts::set_status(NodeId node, Host::Status status, Step& step) {
  Host& host = hosts_[node.index];
  SIMCHECK_ASSERT(host.status != status);
  if (Trace* trace = step.trace()) {
    const std::uint64_t id = span_id("status", node);
    if (is_not_running(host)) trace->end(id);
    if (status == Host::Status::down) trace->begin(id, node, "down", SpanStyle::down);
    if (status == Host::Status::paused) trace->begin(id, node, "paused", SpanStyle::paused);
  }
  not_running_ -= is_not_running(host) ? 1 : 0;
  host.status = status;
  host.halted = false;
  not_running_ += is_not_running(host) ? 1 : 0;
}

void Hosts::halt(NodeId node) {
  hosts_[node.index].halted = true;
  if (has_disks()) disks_[node.index].fence();
}

void Hosts::set_side(NodeId node, std::uint32_t side, Step& step) {
  Host& host = hosts_[node.index];
  if (Trace* trace = step.trace()) {
    const std::uint64_t id = span_id("partition", node);
    if (is_on_a_side(host)) trace->end(id);
    if (side != 0) trace->begin(id, node, "partitioned", SpanStyle::cut_off);
  }
  partitioned_ -= is_on_a_side(host) ? 1 : 0;
  host.side = side;
  partitioned_ += is_on_a_side(host) ? 1 : 0;
}

void Hosts::set_disk_out(NodeId node, bool out) {
  disks_out_ -= std::exchange(hosts_[node.index].disk_is_out, out) ? 1 : 0;
  disks_out_ += out ? 1 : 0;
}

std::optional<std::string_view> Hosts::peek(NodeId node, std::string_view path) const {
  return has_disks() ? disks_.at(node.index).peek(path) : std::nullopt;
}

void Hosts::assign(std::vector<Host> hosts, std::vector<Disk> disks) {
  hosts_ = std::move(hosts);
  disks_ = std::move(disks);
  loaded();
}

void Hosts::loaded() {
  for (Host& host : hosts_) host.halted = false;
  not_running_ = count_hosts(hosts_, is_not_running);
  partitioned_ = count_hosts(hosts_, is_on_a_side);
  disks_out_ = count_hosts(hosts_, has_disk_out);
}

void Hosts::verify() const {
  SIMCHECK_ASSERT(hosts_.size() == size() && (!has_disks() || disks_.size() == size()));
  SIMCHECK_ASSERT(not_running_ == count_hosts(hosts_, is_not_running));
  SIMCHECK_ASSERT(partitioned_ == count_hosts(hosts_, is_on_a_side));
  SIMCHECK_ASSERT(disks_out_ == count_hosts(hosts_, has_disk_out));
}

}  // namespace simcheck::detail::world
