#include <fmt/format.h>

#include <stdexcept>

#include <simcheck/core/kernel/fields/from_value.hpp>
#include <simcheck/core/kernel/fields/node_set.hpp>

namespace simcheck {
namespace {

std::string beyond_node_set(NodeId node) {
  return fmt::format("{} does not fit in a NodeSet, which holds n1 to n{}", Word(node).text(),
                     NodeSet::capacity);
}

}  // namespace

Value NodeSet::to_value() const {
  Value list = Value::list();
  for (NodeId node; node.index < capacity; ++node.index) {
    if (contains(node)) list.items.push_back(Value::atom(Word(node).text()));
  }
  return list;
}

void NodeSet::from_value(const Value& value) {
  clear();
  for (const Value& item : detail::fields::expect_list(value)) {
    const NodeId node = detail::fields::expect_node(item);
    if (node.index >= capacity) throw InputError(beyond_node_set(node), item.line);
    insert(node);
  }
}

void NodeSet::refuse(NodeId node) { throw std::out_of_range(beyond_node_set(node)); }

}  // namespace simcheck
