#include <algorithm>
#include <stdexcept>

#include <simcheck/core/systems/cluster/context.hpp>
#include <simcheck/core/systems/cluster/verbs.hpp>
#include <simcheck/core/systems/cluster/world.hpp>

// The world when nothing goes wrong: time, messages and timers.
namespace simcheck::detail::cluster {

/// Opens the world to its nodes for the length of one step.
class World::Turn {
 public:
  Turn(World& world, Step& step, Residents& residents) : world_(world) {
    world.step_ = &step;
    world.residents_ = &residents;
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    world_.step_ = nullptr;
    world_.residents_ = nullptr;
  }

 private:
  World& world_;
};

World::World(const ClusterPlan& plan) : plan_(&plan), agenda_(plan.network.fifo) {
  state_.end = {plan.horizon};
  state_.hosts.resize(size());
  state_.budget = budget_with_script(plan);
  if (is_bounded()) agenda_.watch_deadlines();
}

void World::start(Step& step, Residents& residents) {
  const Turn turn(*this, step, residents);
  for (const FaultKind& kind : fault_kinds) {
    if (kind.budget != nullptr && plan_->faults.*kind.budget > 0) step.declare_fault(kind.verb);
  }
  for (const ScriptedFault& scripted : plan_->script) {
    const FaultKind& kind = kind_of(scripted.fault);
    if (kind.budget != nullptr) step.declare_fault(kind.verb);
  }
  Disk::declare_faults(step, plan_->faults.disk);

  // All are up before any starts, or the first messages would find their receivers down.
  for (Host& machine : state_.hosts) machine.status = Host::Status::running;
  for (std::uint32_t index = 0; index < size(); ++index) boot({index});
}

void World::apply(const Action& action, Instant planned, Step& step, Residents& residents) {
  const Turn turn(*this, step, residents);
  const auto slot = static_cast<Slot>(action.handle);
  if (action.is("deliver") || action.is("timer") || action.is("miss")) [[likely]] {
    move_time(agenda_[slot].earliest, agenda_[slot].due);
    take_event(slot);
  } else if (action.is("drop") || action.is("duplicate")) {
    move_time(now(), planned);
    strike_message(action.is("drop") ? Fault::drop : Fault::duplicate, slot);
  } else {
    move_time(now(), planned);
    strike(parse_fault(action).value());
  }
}

void World::move_time(Instant earliest, Instant planned) {
  state_.now = step_->when(std::max(now(), earliest), agenda_.first_deadline(), planned);
}

void World::take_event(Slot slot) {
  const Pending& event = agenda_[slot];
  const NodeId node = event.to;
  if (host(node).status == Host::Status::down) {
    lose_message(slot, "the receiver is down");
    return;
  }
  if (event.is_message()) {
    const NodeId from = event.from;
    if (Trace* trace = step_->trace()) trace->receive(event.serial);
    step_->count("messages-delivered");
    remove_event(slot);
    residents_->deliver(node, from, slot);
  } else {
    const Word name = event.name;
    mark(node, "timer");
    step_->count("timers-fired");
    remove_event(slot);
    residents_->fire(node, name);
  }
  finish_handler(node);
}

void World::boot(NodeId node) {
  Host& machine = state_.hosts[node.index];
  machine.status = Host::Status::running;
  ++machine.life;
  residents_->start(node);
  finish_handler(node);
}

void World::finish_handler(NodeId node) {
  if (is_alive(node, host(node).life)) [[likely]] {
    residents_->handled(node, *step_);
    return;
  }
  const bool halted = std::exchange(halting_, false);
  const bool killed = !halted && budget().kills > 0 && step_->flip("power-stays-on", {1, 4});
  if (killed) spend(Fault::kill);
  mark(node, "crash", halted ? "by its own decision" : "between two disk operations");
  bring_down(node, halted || killed ? Fault::kill : Fault::crash);
  refresh_all();
}

void World::halt(NodeId node) {
  step_->count("halts");
  halting_ = true;
  disks()[node.index].fence();
}

Slot World::send(NodeId from, NodeId to, Word name, const std::optional<std::string>& description) {
  if (to.index >= size()) [[unlikely]] {
    throw std::out_of_range(fmt::format("{} sent {} to n{}, but the last node is n{}", show(from),
                                        name.text(), std::uint64_t{to.index} + 1, size()));
  }
  step_->count("messages-sent");
  const std::uint32_t serial = state_.serial + 1;
  if (description) step_->trace()->send(serial, from, to, *description);
  if (const char* why = troubled_ ? obstacle(from, to) : nullptr) {
    state_.serial = serial;
    if (description) step_->trace()->lose(serial, why);
    step_->count("messages-dropped");
    return no_slot;
  }
  const NetworkSettings& network = plan_->network;
  const Ticks latency = step_->delay("latency", network.min_latency, network.max_latency);
  return add_event({Pending::Kind::message, from, to, name, now() + network.min_latency,
                    now() + network.max_latency, now() + latency});
}

void World::set_timer(NodeId node, Word name, Ticks low, Ticks high) {
  if (name.empty()) throw std::invalid_argument("a timer needs a name");
  if (low > high) {
    throw std::invalid_argument(fmt::format(
        "the timer {} has a least delay, {}, above its greatest, {}", name.text(), low, high));
  }
  low = std::max<Ticks>(low, 0);
  high = std::max<Ticks>(high, 0);
  const Ticks delay = low == high ? low : step_->delay(name, low, high);
  const auto after = [&](Ticks local) { return now() + host(node).clock.true_length(local); };
  const Pending timer{Pending::Kind::timer, node,        node,         name,
                      after(low),           after(high), after(delay), step_->number(),
                      state_.serial + 1};
  step_->count("timers-set");
  const Slot slot = agenda_.find_timer(node, name);
  if (slot == no_slot) {
    add_event(timer);
  } else {
    ++state_.serial;
    agenda_[slot] = timer;
    refresh(slot);
  }
}

void World::cancel_timer(NodeId node, Word name) {
  const Slot slot = agenda_.find_timer(node, name);
  if (slot != no_slot) remove_event(slot);
}

Slot World::add_event(Pending event, Slot leader) {
  event.cause = step_->number();
  event.serial = ++state_.serial;
  const Slot slot = agenda_.add(event, leader);
  refresh(slot);
  return slot;
}

void World::remove_event(Slot slot) {
  const Slot successor = agenda_.remove(slot);
  if (successor != no_slot) refresh(successor);
}

void World::lose_message(Slot slot, const char* why) {
  if (Trace* trace = step_->trace()) trace->lose(agenda_[slot].serial, why);
  step_->count("messages-dropped");
  remove_event(slot);
}

/// Why a message cannot exist on this link; null if it can.
const char* World::obstacle(NodeId from, NodeId to) const {
  const NetworkSettings& network = plan_->network;
  if (!network.partitions_hold && !reaches(from, to)) return "the link is cut";
  if (network.crashes_drop && host(to).status == Host::Status::down) return "the receiver is down";
  return nullptr;
}

/// Makes an event ready or not, as things now stand. One that was held up past its deadline is due
/// at once.
void World::refresh(Slot slot) {
  Pending& event = agenda_[slot];
  bool ready = event.earliest != Instant::never() && !agenda_.waits_its_turn(slot);
  if (ready && troubled_ && event.kind != Pending::Kind::end_of_pause) {
    ready = host(event.to).status != Host::Status::paused && reaches(event.from, event.to);
  }
  if (ready && is_bounded()) {
    event.deadline = std::max(event.deadline, now());
    event.due = std::min(event.due, event.deadline);
  }
  agenda_.set_ready(slot, ready);
}

void World::refresh_all() {
  troubled_ = !state_.cuts.empty() || std::ranges::any_of(state_.hosts, [](const Host& machine) {
    return machine.status != Host::Status::running || machine.side != 0 || machine.disk_is_out;
  });
  for (Slot slot = 0; slot < agenda_.slots(); ++slot) {
    const Pending& event = agenda_[slot];
    if (event.kind == Pending::Kind::none) continue;
    const bool may_be_lost = event.is_message() && step_ != nullptr;
    if (const char* why = may_be_lost ? obstacle(event.from, event.to) : nullptr) {
      lose_message(slot, why);
    } else {
      refresh(slot);
    }
  }
}

void World::postpone(Slot slot, Instant due) {
  agenda_[slot].due = due;
  agenda_.reorder(slot);
}

bool World::reaches(NodeId from, NodeId to) const {
  if (from.index >= plan_->nodes || to.index >= plan_->nodes) return true;
  return host(from).side == host(to).side &&
         !std::ranges::binary_search(state_.cuts, std::pair(from, to));
}

std::vector<Disk>& World::disks() {
  if (state_.disks.empty()) state_.disks.assign(size(), Disk(plan_->disk));
  return state_.disks;
}

DiskIo World::disk(NodeId node, std::uint32_t life) {
  thread_local DiskBudget no_faults;
  if (is_current(node, life)) {
    return disks()[node.index].io(*step_,
                                  node.index < plan_->nodes ? state_.budget.disk : no_faults);
  }
  thread_local Disk unplugged;
  unplugged.fence();
  return unplugged.io(inert_step(), no_faults);
}

std::optional<std::string_view> World::peek(NodeId node, std::string_view path) const {
  return state_.disks.empty() ? std::nullopt : state_.disks.at(node.index).peek(path);
}

void World::mark(NodeId node, Word kind, std::string text) {
  if (Trace* trace = step_->trace()) trace->mark(node, kind, std::move(text));
}

}  // namespace simcheck::detail::cluster
