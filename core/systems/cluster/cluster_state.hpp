#pragma once

#include <simcheck/core/systems/cluster/cluster.hpp>

// The members of Cluster that show, hash, save and load its state. cluster.hpp includes this.
namespace simcheck {

template <class System>
Value Cluster<System>::observe() const {
  Value view = Value::object();
  for (NodeId id; id.index < nodes_.size(); ++id.index) {
    Value shown = node(id) ? detail::cluster::view_of(*node(id)) : Value();
    view.add(show(id), detail::cluster::with_faults(std::move(shown), id, world_));
  }
  if (Value shown = detail::cluster::view_of(system_); shown.kind != Value::Kind::nil) {
    view.add("system", std::move(shown));
  }
  if constexpr (has_durable_state) {
    view.add("durable", detail::cluster::view_by_node(simcheck::to_value(durable_)));
  }
  // Nothing else stands for the state when two runs of one record are compared.
  if constexpr (!listed) view.add("world", simcheck::to_value(world_fingerprint()));
  return view;
}

template <class System>
template <class Sink>
void Cluster<System>::identify(Sink& sink) const
  requires listed
{
  world_.identify(sink);
  detail::fields::identify(sink, per_node(nodes_));
  if constexpr (has_durable_state) detail::fields::identify(sink, per_node(durable_));
  detail::fields::identify(sink, system_);
  detail::fields::identify(sink, multiset(detail::cluster::event_views(world_, messages_)));
}

template <class System>
Value Cluster<System>::to_value() const
  requires listed
{
  Value messages = Value::list();
  for (const Slot slot : world_.agenda().in_order()) {
    if (!world_.agenda()[slot].is_message()) continue;
    messages.items.push_back(simcheck::to_value(*messages_[slot]));
  }
  Value saved = Value::object();
  saved.add("nodes", simcheck::to_value(nodes_));
  if constexpr (has_durable_state) saved.add("durable", simcheck::to_value(durable_));
  saved.add("system", simcheck::to_value(system_));
  saved.add("world", world_.save());
  saved.add("messages", std::move(messages));
  saved.add("script_left", simcheck::to_value(script_.left()));
  return saved;
}

template <class System>
void Cluster<System>::from_value(const Value& saved)
  requires listed
{
  const detail::cluster::SavedCluster parts =
      detail::cluster::load_cluster(saved, world_, script_, has_durable_state);
  simcheck::from_value(*parts.system, system_);
  if constexpr (has_durable_state) simcheck::from_value(parts.durable, durable_);
  for (NodeId id; id.index < nodes_.size(); ++id.index) {
    nodes_[id.index].reset();
    if (parts.nodes[id.index] == nullptr) continue;
    simcheck::from_value(*parts.nodes[id.index], build_node(id));
  }
  messages_.assign(parts.messages.size(), std::nullopt);
  for (Slot slot = 0; slot < messages_.size(); ++slot) {
    if (parts.messages[slot] == nullptr) continue;
    simcheck::from_value(*parts.messages[slot], messages_[slot].emplace());
  }
}

template <class System>
void Cluster<System>::pack(detail::fields::Packer& packer) const
  requires listed
{
  world_.pack(packer);
  packer.number(script_.left());
  detail::fields::pack(packer, system_);
  if constexpr (has_durable_state) detail::fields::pack(packer, durable_);
  for (const NodeSlot& slot : nodes_) {
    if (slot) detail::fields::pack(packer, *slot);
  }
  for (Slot slot = 0; slot < world_.agenda().slots(); ++slot) {
    if (world_.agenda()[slot].is_message()) detail::fields::pack(packer, *messages_[slot]);
  }
}

template <class System>
void Cluster<System>::unpack(detail::fields::Unpacker& unpacker)
  requires listed
{
  world_.unpack(unpacker);
  script_.set_left(unpacker.number());
  detail::fields::unpack(unpacker, system_);
  if constexpr (has_durable_state) detail::fields::unpack(unpacker, durable_);
  for (NodeId id; id.index < nodes_.size(); ++id.index) {
    NodeSlot& slot = nodes_[id.index];
    if (world_.hosts().is_down(id)) {
      slot.reset();
    } else {
      detail::fields::unpack(unpacker, slot ? *slot : build_node(id));
    }
  }
  for (Slot slot = 0; slot < world_.agenda().slots(); ++slot) {
    if (!world_.agenda()[slot].is_message()) continue;
    std::optional<Message>& message = message_in(slot);
    detail::fields::unpack(unpacker, message ? *message : message.emplace());
  }
}

template <class System>
std::uint64_t Cluster<System>::world_fingerprint() const {
  const auto& events = detail::cluster::event_views(world_, messages_);
  return detail::base::combine(detail::fields::fingerprint(world_),
                               detail::fields::fingerprint(multiset(events)));
}

}  // namespace simcheck
