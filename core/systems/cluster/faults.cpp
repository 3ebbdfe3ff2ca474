#include <algorithm>

#include <simcheck/core/systems/cluster/verbs.hpp>
#include <simcheck/core/systems/cluster/world.hpp>

// What each fault and each recovery does to a world.
namespace simcheck::detail::cluster {

void World::spend(Fault fault) {
  const auto allowance = kind_of(fault).budget;
  if (allowance != nullptr && budget().*allowance < FaultBudget::unlimited) {
    --(state_.budget.*allowance);
  }
}

void World::strike_message(Fault fault, Slot slot) {
  spend(fault);
  if (fault == Fault::drop) {
    lose_message(slot, "dropped");
    return;
  }
  Pending twin = agenda_[slot];
  const Instant earliest = std::max(now(), twin.earliest);
  twin.due = {step_->delay("latency", earliest.ticks, std::max(earliest, twin.deadline).ticks)};
  const Slot copy = add_event(twin, slot);
  residents_->copy_message(slot, copy);
  step_->count("messages-duplicated");
  if (Trace* trace = step_->trace()) {
    trace->send(agenda_[copy].serial, twin.from, twin.to, residents_->describe_message(copy));
  }
}

void World::strike(const ScriptedFault& fault) {
  spend(fault.fault);
  const NodeId node = fault.nodes.empty() ? NodeId() : fault.nodes[0];
  Host& machine = state_.hosts[node.index];
  switch (fault.fault) {
    case Fault::stop:
      residents_->stop(node);
      if (!is_alive(node, machine.life)) {
        finish_handler(node);
        break;
      }
      [[fallthrough]];
    case Fault::crash:
    case Fault::kill:
      mark(node, "crash", fault.fault == Fault::crash ? "" : "of the process alone");
      bring_down(node, fault.fault);
      break;
    case Fault::restart:
      mark(node, "restart");
      step_->count("restarts");
      // An outage lasts until its own step ends it, but a disk that failed by chance has been seen
      // to.
      if (!state_.disks.empty() && !machine.disk_is_out) state_.disks[node.index].repair();
      boot(node);
      break;
    case Fault::pause:
      pause(node);
      break;
    case Fault::resume:
      resume(node);
      break;
    case Fault::partition:
      partition(fault.nodes);
      break;
    case Fault::cut: {
      const std::pair link(node, fault.nodes[1]);
      state_.cuts.insert(std::ranges::lower_bound(state_.cuts, link), link);
      mark(node, "partition", "one way, to " + show(link.second));
      break;
    }
    case Fault::heal:
      state_.cuts.clear();
      for (Host& each : state_.hosts) each.side = 0;
      if (Trace* trace = step_->trace()) trace->mark({}, "heal");
      step_->count("heals");
      break;
    case Fault::skew:
      machine.clock.set_offset(now(), fault.amount);
      break;
    case Fault::jump:
      machine.clock.jump(fault.amount);
      break;
    case Fault::drift:
      set_drift(node, fault.amount);
      break;
    case Fault::break_disk:
      machine.disk_is_out = true;
      disks()[node.index].break_down();
      break;
    case Fault::fill_disk:
      machine.disk_is_out = true;
      disks()[node.index].fill_up();
      break;
    case Fault::repair_disk:
      machine.disk_is_out = false;
      disks()[node.index].repair();
      break;
    case Fault::stabilise:
      stabilise(fault.nodes);
      break;
    case Fault::drop:
    case Fault::duplicate:
      break;
  }
  refresh_all();
}

void World::bring_down(NodeId node, Fault how) {
  Host& machine = state_.hosts[node.index];
  const bool has_mailbox = machine.status == Host::Status::paused;
  machine.status = Host::Status::down;  // From here on its context is fenced.
  troubled_ = true;
  residents_->destroy(node);
  for (Slot slot = 0; slot < agenda_.slots(); ++slot) {
    const Pending& event = agenda_[slot];
    if (event.kind == Pending::Kind::none || event.to != node) continue;
    if (!event.is_message()) {
      remove_event(slot);
    } else if (has_mailbox || event.from == node) {
      lose_message(slot, "it was in the mailbox");
    }
  }
  if (state_.disks.empty()) return;
  if (how == Fault::crash) {
    state_.disks[node.index].lose_power(*step_, state_.budget.disk);
  } else {
    state_.disks[node.index].end_process();
  }
}

void World::pause(NodeId node) {
  mark(node, "pause");
  state_.hosts[node.index].status = Host::Status::paused;
  if (!is_bounded()) return;
  const Instant limit = now() + plan_->limits.pause;
  add_event({Pending::Kind::end_of_pause, node, node, Word(), now(), limit, limit});
}

void World::resume(NodeId node) {
  mark(node, "resume");
  step_->count("resumes");
  state_.hosts[node.index].status = Host::Status::running;
  cancel_timer(node, Word());
}

void World::partition(const std::vector<NodeId>& group) {
  const std::uint32_t side = std::ranges::max_element(state_.hosts, {}, &Host::side)->side + 1;
  for (const NodeId node : group) {
    state_.hosts[node.index].side = side;
    mark(node, "partition");
  }
}

void World::set_drift(NodeId node, std::int64_t percent) {
  NodeClock& clock = state_.hosts[node.index].clock;
  for (Slot slot = 0; slot < agenda_.slots(); ++slot) {
    Pending& event = agenda_[slot];
    if (event.kind != Pending::Kind::timer || event.to != node) continue;
    for (Instant* time : {&event.earliest, &event.deadline, &event.due}) {
      if (*time <= now() || *time == Instant::never()) continue;
      *time = now() + NodeClock::rescale(*time - now(), clock.drift(), percent);
    }
  }
  clock.set_drift(now(), percent);
}

void World::stabilise(const std::vector<NodeId>& outcasts) {
  state_.stable = true;
  state_.end = now() + plan_->settle;
  state_.budget = {};
  // Shrinking may have removed a node's trouble, and a healthy node can go on to lead the others.
  for (const NodeId node : outcasts) state_.hosts[node.index].outcast = is_troubled(node);
  std::erase_if(state_.cuts, [this](std::pair<NodeId, NodeId> cut) {
    return !plan_->limits.lasting_cuts || !(host(cut.first).outcast || host(cut.second).outcast);
  });
  if (Trace* trace = step_->trace()) trace->mark({}, "heal", outcasts.empty() ? "all" : "the rest");

  std::vector<NodeId> down;
  for (NodeId node; node.index < plan_->nodes; ++node.index) {
    Host& machine = state_.hosts[node.index];
    if (machine.outcast) continue;
    machine.side = 0;
    machine.disk_is_out = false;
    if (!state_.disks.empty()) state_.disks[node.index].repair();
    if (machine.status == Host::Status::paused) resume(node);
    if (machine.status == Host::Status::down) down.push_back(node);
  }
  for (const NodeId node : down) state_.hosts[node.index].status = Host::Status::running;
  for (const NodeId node : down) {
    mark(node, "restart");
    step_->count("restarts");
    boot(node);
  }
  agenda_.watch_deadlines();
}

}  // namespace simcheck::detail::cluster
