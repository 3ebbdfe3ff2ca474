#include <algorithm>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/cluster/world/tracing.hpp>
#include <simcheck/core/systems/cluster/world/world.hpp>

namespace simcheck::detail::world {

World::World(const ClusterPlan& plan)
    : hosts_(plan),
      agenda_(plan.network.fifo, plan.timing == Timing::bounded),
      budget_(cluster::budget_with_script(plan)),
      end_{plan.horizon} {}

/// The parts go on referring to this world's own hosts and agenda.
World& World::operator=(const World& other) {
  if (this == &other) return *this;
  hosts_ = other.hosts_;
  agenda_ = other.agenda_;
  network_.set_cuts(other.network_.cuts());
  disk_queue_.copy_from(other.disk_queue_);
  budget_ = other.budget_;
  end_ = other.end_;
  stable_ = other.stable_;
  return *this;
}

bool World::is_faulted(NodeId node) const {
  const auto touches_node = [node](Network::Link link) {
    return link.first == node || link.second == node;
  };
  const Host& host = hosts_[node];
  return host.status != Host::Status::running || host.side != 0 || host.disk_is_out ||
         (plan().limits.lasting_cuts && std::ranges::any_of(network_.cuts(), touches_node));
}

[[gnu::flatten]] NodeCall World::take_event(Slot slot, Step& step) {
  SIMCHECK_ASSERT(agenda_.is_ready(slot));
  const Event& event = agenda_[slot];
  move_time(event.earliest, event.due, step);
  NodeCall call{NodeCall::Kind::deliver, event.to, event.from, slot, no_slot, event.name};
  if (event.is_disk_completion()) {
    call.kind = NodeCall::Kind::complete;
    step.count("disk-requests-completed");
    agenda_.remove(slot);
  } else if (event.is_timer()) {
    call.kind = NodeCall::Kind::fire;
    mark(step, event.to, "timer");
    step.count("timers-fired");
    agenda_.remove(slot);
  } else if (hosts_.is_down(event.to)) {
    call.kind = NodeCall::Kind::none;
    network_.lose(slot, "the receiver is down", step);
  } else {
    if (Trace* trace = step.trace()) trace->receive(event.serial);
    step.count("messages-delivered");
    network_.remove(slot);
  }
  return call;
}

DiskIo World::disk(NodeId node, Step& step) {
  thread_local DiskBudget no_faults;
  Disk& disk = hosts_.disk(node);
  if (hosts_[node].halted) disk.fence();
  return disk.io(step, hosts_.is_client(node) ? no_faults : budget_.disk);
}

void World::bring_down(NodeId node, bool loses_power, Step& step) {
  mark(step, node, "crash",
       hosts_[node].halted      ? "by its own decision"
       : hosts_.is_fenced(node) ? "between two disk operations"
       : loses_power            ? ""
                                : "of the process alone");
  const bool has_mailbox = hosts_.is_paused(node);
  hosts_.set_status(node, Host::Status::down, step);
  for (Slot slot = 0; slot < agenda_.slots(); ++slot) {
    const Event& event = agenda_[slot];
    if (event.kind == Event::Kind::none || event.to != node) continue;
    if (event.is_timer()) {
      agenda_.remove(slot);
    } else if (event.is_message() && (has_mailbox || event.from == node)) {
      network_.lose(slot, "it was in the mailbox", step);
    }
  }
  refresh(step);
}

void World::release_disk(NodeId node, bool loses_power, Step& step) {
  SIMCHECK_ASSERT(hosts_.is_down(node));
  disk_queue_.abandon(node, step);
  if (!hosts_.has_disks()) return;
  if (loses_power) {
    hosts_.disk(node).lose_power(step, budget_.disk);
  } else {
    hosts_.disk(node).end_process();
  }
}

void World::become_stable() {
  stable_ = true;
  end_ = now() + plan().settle;
  budget_ = {};
  agenda_.set_bounded(true);
  find_ready_events();
}

void World::refresh(Step& step) {
  for (Slot slot = 0; slot < agenda_.slots(); ++slot) {
    const Event& event = agenda_[slot];
    if (event.kind == Event::Kind::none) continue;
    if (const char* why = event.is_message() ? network_.obstacle(event.from, event.to) : nullptr) {
      network_.lose(slot, why, step);
    } else if (const bool ready = can_happen(slot); ready != agenda_.is_ready(slot)) {
      agenda_.set_ready(slot, ready);
    }
  }
}

inline bool World::can_happen(Slot slot) const {
  const Event& event = agenda_[slot];
  if (event.is_message()) return network_.can_arrive(slot);
  return event.is_timer() ? timers_.can_fire(slot) : !hosts_.is_paused(event.to);
}

void World::find_ready_events() {
  for (Slot slot = 0; slot < agenda_.slots(); ++slot) {
    if (agenda_[slot].kind != Event::Kind::none) agenda_.set_ready(slot, can_happen(slot));
  }
}

void World::verify() const {
  hosts_.verify();
  agenda_.verify();
  SIMCHECK_ASSERT(std::ranges::is_sorted(network_.cuts()));
  SIMCHECK_ASSERT(agenda_.is_bounded() == (stable_ || plan().timing == Timing::bounded));
  for (Slot slot = 0; slot < agenda_.slots(); ++slot) {
    const Event& event = agenda_[slot];
    if (event.kind == Event::Kind::none) continue;
    SIMCHECK_ASSERT(event.is_message() || !hosts_.is_down(event.to));
    SIMCHECK_ASSERT(agenda_.is_ready(slot) ==
                    (can_happen(slot) && event.earliest != Instant::never()));
  }
}

}  // namespace simcheck::detail::world
