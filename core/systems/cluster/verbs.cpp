#include <algorithm>

#include <simcheck/core/kernel/fields/text.hpp>
#include <simcheck/core/systems/cluster/verbs.hpp>

namespace simcheck::detail::cluster {
namespace {

Word joined(std::span<const NodeId> nodes) {
  std::string text;
  for (const NodeId node : nodes) text += (text.empty() ? "" : "+") + Word(node).text();
  return Word::intern(text);
}

std::vector<NodeId> split_group(std::string_view text) {
  std::vector<NodeId> nodes;
  while (text.starts_with('n')) {
    const std::size_t end = std::min(text.find('+'), text.size());
    nodes.push_back({fields::parse_number<std::uint32_t>(text.substr(1, end - 1)).value_or(0) - 1});
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return nodes;
}

}  // namespace

const FaultKind* find_fault_kind(Word verb) {
  const auto* found = std::ranges::find(fault_kinds, verb, &FaultKind::verb);
  return found == fault_kinds.end() ? nullptr : found;
}

std::int64_t limit_of(Fault fault, const FaultLimits& limits) {
  if (fault == Fault::skew) return limits.skew;
  if (fault == Fault::jump) return limits.jump;
  return fault == Fault::drift ? limits.drift : 0;
}

Action fault_action(Fault fault, std::span<const NodeId> nodes, std::int64_t amount) {
  const FaultKind& kind = kind_of(fault);
  Action action(kind.verb);
  action.fault = kind.budget != nullptr;
  if (nodes.size() > Action::max_arguments) {
    action.arguments[0] = joined(nodes);
  } else {
    std::ranges::copy(nodes, action.arguments.begin());
  }
  if (kind.operands == Operands::node_and_amount) action.arguments[1] = amount;
  if (fault != Fault::stabilise && !nodes.empty()) action.actor = nodes[0];
  return action;
}

std::optional<ScriptedFault> parse_fault(const Action& action) {
  const FaultKind* kind = find_fault_kind(action.verb);
  if (kind == nullptr) return std::nullopt;
  ScriptedFault parsed{.fault = kind->fault};
  for (const Word argument : action.arguments) {
    if (argument.is_number()) {
      parsed.amount = argument.number<std::int64_t>();
    } else if (argument.is_node()) {
      parsed.nodes.push_back(argument.node());
    } else if (!argument.empty()) {
      parsed.nodes = split_group(argument.text());
    }
  }
  if (!fault_action(parsed.fault, parsed.nodes, parsed.amount).is_like(action)) return std::nullopt;
  return parsed;
}

}  // namespace simcheck::detail::cluster
