#include <fmt/format.h>

#include <algorithm>

#include <simcheck/core/kernel/fields/to_value.hpp>
#include <simcheck/core/systems/cluster/world/faults.hpp>

namespace simcheck::detail::cluster {
namespace {

using world::kind_of;
using world::Operands;

std::string validate_operands(const ScriptedFault& scripted) {
  const std::size_t count = scripted.nodes.size();
  switch (kind_of(scripted.fault).operands) {
    case Operands::none:
      return count == 0 ? "" : "takes no nodes";
    case Operands::node:
    case Operands::node_and_amount:
      return count == 1 ? "" : "takes one node";
    case Operands::link:
    case Operands::message:
      return count == 2 ? "" : "takes two nodes, the sender and the receiver";
    case Operands::group:
      break;
  }
  return count > 0 || scripted.fault == Fault::stabilise ? "" : "takes at least one node";
}

std::string validate_targets(const ScriptedFault& scripted, const ClusterPlan& plan) {
  const bool on_message = kind_of(scripted.fault).operands == Operands::message;
  for (const NodeId node : scripted.nodes) {
    if (node.index >= plan.nodes + plan.clients) {
      return fmt::format("names {}, but the last node is n{}", show(node),
                         plan.nodes + plan.clients);
    }
    if (node.index >= plan.nodes && !on_message) {
      return fmt::format("names {}, which is a client", show(node));
    }
  }
  std::vector<NodeId> sorted = scripted.nodes;
  std::ranges::sort(sorted);
  const auto twice = std::ranges::adjacent_find(sorted);
  return twice == sorted.end() ? "" : fmt::format("names {} twice", show(*twice));
}

std::string validate_limits(const ScriptedFault& scripted, const ClusterPlan& plan) {
  const Fault fault = scripted.fault;
  const std::size_t count = scripted.nodes.size();
  const std::int64_t limit = kind_of(fault).largest_amount(plan.limits);
  if (scripted.amount < -limit || scripted.amount > limit) {
    if (kind_of(fault).operands != Operands::node_and_amount) return "takes no amount";
    return fmt::format("by {} is beyond limits.{}, {}", scripted.amount, show(fault), limit);
  }
  if (fault == Fault::restart && !plan.limits.restarts) return "needs limits.restarts";
  if (fault == Fault::partition && count == plan.nodes) return "leaves no node on the other side";
  if (fault != Fault::stabilise) return {};
  if (plan.settle == 0) return "needs a settle above 0";
  if (count * 2 >= plan.nodes) return "must leave a majority";
  return count > plan.limits.outcasts ? "names more nodes than limits.outcasts" : "";
}

std::string validate_settings(const ClusterPlan& plan) {
  if (plan.nodes == 0) return "nodes must be at least 1";
  if (std::uint64_t{plan.nodes} + plan.clients > ClusterPlan::max_nodes) {
    return fmt::format("nodes and clients together must be at most {}", ClusterPlan::max_nodes);
  }
  const std::array<std::pair<const char*, Ticks>, 7> lengths = {{
      {"horizon", plan.horizon},
      {"settle", plan.settle},
      {"network.min_latency", plan.network.min_latency},
      {"limits.pause", plan.limits.pause},
      {"limits.skew", plan.limits.skew},
      {"limits.jump", plan.limits.jump},
      {"limits.drift", plan.limits.drift},
  }};
  for (const auto& [name, length] : lengths) {
    if (length < 0) return fmt::format("{} must not be negative", name);
  }
  if (plan.network.min_latency > plan.network.max_latency) {
    return fmt::format("network.min_latency, {}, is above network.max_latency, {}",
                       plan.network.min_latency, plan.network.max_latency);
  }
  if (plan.limits.drift >= 100) return "limits.drift must be below 100 percent";
  if (plan.timing != Timing::asynchronous && plan.timing != Timing::bounded) {
    return "timing must be asynchronous or bounded";
  }
  return plan.disk.validate();
}

}  // namespace

std::string validate_fault(const ScriptedFault& scripted, const ClusterPlan& plan) {
  if (static_cast<std::size_t>(scripted.fault) >= world::fault_kinds().size())
    return "is no kind of fault";
  std::string problem = validate_operands(scripted);
  if (problem.empty()) problem = validate_targets(scripted, plan);
  if (problem.empty()) problem = validate_limits(scripted, plan);
  return problem;
}

std::string validate_cluster_plan(const ClusterPlan& plan, const std::vector<std::string>& fields) {
  if (std::string problem = validate_settings(plan); !problem.empty()) return problem;
  const auto is_field = [&fields](const char* name) {
    return std::ranges::count(fields, name) > 0;
  };
  if (is_field("script") && !is_field("faults")) {
    return "a field list with script needs faults too, where a record keeps the script's budget";
  }
  for (const ScriptedFault& scripted : plan.script) {
    std::string problem = validate_fault(scripted, plan);
    if (problem.empty() && (scripted.at < 0 || scripted.at > plan.horizon)) {
      problem = fmt::format("is not between 0 and the horizon, {}", plan.horizon);
    }
    if (!problem.empty()) {
      return fmt::format("the script's {} at {} {}", show(scripted.fault), scripted.at, problem);
    }
  }
  return {};
}

FaultBudget budget_with_script(const ClusterPlan& plan) {
  FaultBudget total = plan.faults;
  for (const ScriptedFault& scripted : plan.script) {
    const auto budget = kind_of(scripted.fault).budget;
    if (budget != nullptr && total.*budget < FaultBudget::unlimited) ++(total.*budget);
  }
  return total;
}

}  // namespace simcheck::detail::cluster
