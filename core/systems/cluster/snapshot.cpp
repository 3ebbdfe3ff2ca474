#include <fmt/format.h>

#include <string>
#include <utility>

#include <simcheck/core/kernel/fields/from_value.hpp>
#include <simcheck/core/systems/cluster/snapshot.hpp>

namespace simcheck::detail::cluster {

Value with_faults(Value view, NodeId node, const world::World& world) {
  const world::Host& host = world.hosts()[node];
  std::string text;
  const auto say = [&text](const std::string& phrase) {
    text += (text.empty() ? "" : ", ") + phrase;
  };
  if (host.status != world::Host::Status::running) say(show(host.status));
  if (host.side != 0) say(fmt::format("on side {}", host.side));
  for (const auto& [from, to] : world.network().cuts()) {
    if (from == node) say("cut off from " + show(to));
  }
  if (host.disk_is_out) say("disk out of order");
  if (text.empty()) return view;
  if (view.kind != Value::Kind::object) return Value::atom(text);
  view.add("host", Value::atom(text));
  return view;
}

Value view_by_node(Value list) {
  Value view = Value::object();
  for (NodeId node; node.index < list.items.size(); ++node.index) {
    view.add(show(node), std::move(list.items[node.index]));
  }
  return view;
}

SavedCluster load_cluster(const Value& saved, world::World& world, Script& script,
                          bool has_durable_state) {
  std::vector<std::string> names = {"nodes", "system", "world", "messages", "script_left"};
  if (has_durable_state) names.emplace_back("durable");
  fields::expect_members(saved, names);
  const auto member = [&saved](std::string_view name) -> const Value& {
    const Value* found = saved.find(name);
    if (found == nullptr) throw InputError(fmt::format("the cluster lacks {}", name), saved.line);
    return *found;
  };
  world.load(member("world"));
  script.set_left(static_cast<std::size_t>(
      fields::expect_integer(member("script_left"), 0, std::ssize(world.plan().script))));

  SavedCluster parts{.system = &member("system")};
  parts.durable = Value::list();
  parts.durable.items.resize(has_durable_state ? world.hosts().size() : 0);
  if (const Value* durable = saved.find("durable")) {
    parts.durable.items = fields::expect_list(*durable, world.hosts().size());
  }
  for (const Value& node : fields::expect_list(member("nodes"), world.hosts().size())) {
    const NodeId id{static_cast<std::uint32_t>(parts.nodes.size())};
    const bool down = world.hosts().is_down(id);
    if (down != (node.kind == Value::Kind::nil)) {
      throw InputError(show(id) + " must be nil if its host is down, and only then", node.line);
    }
    parts.nodes.push_back(down ? nullptr : &node);
  }

  const world::Agenda& agenda = world.agenda();
  std::size_t count = 0;
  for (world::Slot slot = 0; slot < agenda.slots(); ++slot)
    count += agenda[slot].is_message() ? 1 : 0;
  const Value* message = fields::expect_list(member("messages"), count).data();
  for (world::Slot slot = 0; slot < agenda.slots(); ++slot) {
    parts.messages.push_back(agenda[slot].is_message() ? message++ : nullptr);
  }
  return parts;
}

}  // namespace simcheck::detail::cluster
