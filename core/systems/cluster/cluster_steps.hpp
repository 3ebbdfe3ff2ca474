#pragma once

#include <simcheck/core/systems/cluster/cluster.hpp>

// The members of Cluster that take a step. cluster.hpp includes this.
namespace simcheck {

template <class System>
void Cluster<System>::start(Step& step) {
  const StepScope scope(*this, step);
  if constexpr (requires { &System::declare; } || requires { system_.declare(step); }) {
    system_.declare(step);
  }
  detail::world::declare_faults(world_.plan(), step);
  // All are up before any starts, or the first messages would find their receivers down.
  world_.hosts().switch_all_on();
  for (NodeId id; id.index < nodes_.size(); ++id.index)
    carry_out({NodeCall::Kind::start, id}, step);
  if (world_.agenda().serial() == 0) {
    step.warn("no node sent a message or set a timer as it started; is `on_start` misspelt?");
  }
}

template <class System>
void Cluster<System>::apply(const Action& action, Step& step) {
  const StepScope scope(*this, step);
  const Instant planned = script_.advance(action, world_);
  if (detail::world::is_event(action)) [[likely]] {
    carry_out(world_.take_event(detail::world::slot_of(action), step), step);
    return;
  }
  calls_.clear();
  detail::world::take_fault(world_, action, planned, step, calls_);
  for (const NodeCall& call : calls_) carry_out(call, step);
}

template <class System>
void Cluster<System>::carry_out(const NodeCall& call, Step& step) {
  using Kind = NodeCall::Kind;
  if (call.kind == Kind::none) return;
  if (call.kind == Kind::copy) {
    copy_message(call.slot, call.copy, step);
  } else if (call.kind == Kind::crash || call.kind == Kind::kill) {
    end_process(call.node, call.kind == Kind::crash, step);
  } else {
    run_handler(call);
    finish_handler(call, step);
  }
}

template <class System>
void Cluster<System>::run_handler(const NodeCall& call) {
  using Kind = NodeCall::Kind;
  if (call.kind == Kind::start) world_.hosts().begin_life(call.node);
  Context<System> context(*this, call.node);
  const typename Context<System>::Scope scope(context);
  NodeSlot& slot = nodes_[call.node.index];
  if (call.kind == Kind::deliver) {
    // Its slot is free, but is not used again before the outbox is posted.
    detail::cluster::call_on_message(*slot, context, call.from, *messages_[call.slot]);
    messages_[call.slot].reset();
  } else if (call.kind == Kind::fire) {
    detail::cluster::call_on_timer(*slot, context, call.name);
  } else if (call.kind == Kind::complete) {
    complete_request(call, context);
  } else if (call.kind == Kind::start) {
    detail::cluster::call_on_start(build_node(call.node), context);
  } else {
    detail::cluster::call_on_stop(*slot, context);
  }
}

template <class System>
void Cluster<System>::complete_request([[maybe_unused]] const NodeCall& call,
                                       [[maybe_unused]] Context<System>& context) {
  if constexpr (detail::cluster::takes_completions<Node, Context<System>>) {
    DiskCompletion completion =
        detail::world::finish_request(world_.disk_queue()[call.slot], context.disk());
    if (!context.alive()) return;
    detail::cluster::call_on_disk(*nodes_[call.node.index], context, call.name,
                                  std::move(completion));
  }
}

template <class System>
void Cluster<System>::finish_handler(const NodeCall& call, Step& step) {
  const NodeId id = call.node;
  const bool stops = call.kind == NodeCall::Kind::stop;
  if constexpr (requires { &System::watch; } || requires { system_.watch(*this, id, step); }) {
    if (!stops && !world_.hosts().is_fenced(id)) system_.watch(*this, id, step);
  }
  post();
  if (world_.hosts().is_fenced(id)) [[unlikely]] {
    end_process(id, detail::world::loses_power_in_handler(world_, id, step), step);
  } else if (stops) {
    end_process(id, /*loses_power=*/false, step);
  }
}

template <class System>
void Cluster<System>::end_process(NodeId id, bool loses_power, Step& step) {
  world_.bring_down(id, loses_power, step);
  destroy_node(id);
  world_.release_disk(id, loses_power, step);
  if constexpr (
      requires { &System::watch_crash; } || requires { system_.watch_crash(*this, id, step); }) {
    system_.watch_crash(*this, id, step);
  }
  post();
}

template <class System>
auto Cluster<System>::build_node(NodeId id) -> Node& {
  NodeSlot& slot = nodes_[id.index];
  const bool is_client = world_.hosts().is_client(id);
  if constexpr (copyable) {
    slot.emplace(detail::cluster::make_node(system_, id, is_client));
  } else {
    // NOLINTNEXTLINE(modernize-make-unique): that would move the node.
    slot.reset(new Node(detail::cluster::make_node(system_, id, is_client)));
  }
  return *slot;
}

template <class System>
void Cluster<System>::destroy_node(NodeId id) {
  Context<System> context(*this, id);
  const typename Context<System>::Scope scope(context);
  nodes_[id.index].reset();
}

template <class System>
void Cluster<System>::post() {
  if (outbox_.empty()) return;
  auto message = sent_.begin();
  for (const Slot slot : outbox_.post(world_)) message_in(slot).emplace(std::move(**message++));
  sent_.clear();
}

template <class System>
void Cluster<System>::copy_message(Slot original, Slot copy, Step& step) {
  std::optional<Message>& message = message_in(copy);
  message.emplace(*messages_[original]);
  if (Trace* trace = step.trace()) {
    const detail::world::Event& event = world_.agenda()[copy];
    trace->send(event.serial, event.from, event.to, detail::cluster::describe_message(*message));
  }
}

}  // namespace simcheck
