#include <algorithm>

#include <simcheck/core/kernel/fields/pack.hpp>
#include <simcheck/core/systems/cluster/world/world.hpp>

// A world as a state: saved as a Value for snapshots, and packed for the model checker.
namespace simcheck::detail::world {
namespace {

struct SavedWorld {
  WorldState state;
  std::vector<Event> events;
  std::vector<Submission> disk_requests;  // One for each event that is a completion.
  SIMCHECK_FIELDS(state, events, disk_requests)
};

bool fits(const WorldState& state, const ClusterPlan& plan) {
  const std::size_t size = plan.nodes + plan.clients;
  const auto is_link = [&plan](Network::Link link) {
    return link.first.index < plan.nodes && link.second.index < plan.nodes;
  };
  const auto is_host = [](const Host& host) {
    return host.status <= Host::Status::paused && host.clock.is_valid();
  };
  if (state.stable && fields::fingerprint(state.budget) != fields::fingerprint(FaultBudget())) {
    return false;
  }
  return state.now.ticks >= 0 && state.hosts.size() == size &&
         std::ranges::all_of(state.hosts, is_host) &&
         (state.disks.empty() || state.disks.size() == size) &&
         std::ranges::is_sorted(state.cuts) && std::ranges::all_of(state.cuts, is_link);
}

bool fits(const Event& event, const World& world) {
  const Hosts& hosts = world.hosts();
  if (event.from.index >= hosts.size() || event.to.index >= hosts.size()) return false;
  if (event.earliest.ticks < 0 || event.earliest > std::min(event.deadline, event.due)) {
    return false;
  }
  if (event.is_message()) return !event.name.empty();
  if (event.from != event.to || hosts.is_down(event.to)) return false;
  if (event.is_disk_completion()) return !event.name.empty();
  if (!event.is_timer() || world.timers().is_set(event.to, event.name)) return false;
  if (event.kind == Event::Kind::timer) return !event.name.empty();
  return hosts.is_paused(event.to) && event.name.empty() && world.plan().timing == Timing::bounded;
}

}  // namespace

WorldState World::state() const {
  return {now(),           end_,           stable_, hosts_.all(),
          network_.cuts(), hosts_.disks(), budget_, agenda_.serial()};
}

void World::reset(WorldState state) {
  hosts_.assign(std::move(state.hosts), std::move(state.disks));
  network_.set_cuts(std::move(state.cuts));
  budget_ = state.budget;
  end_ = state.end;
  stable_ = state.stable;
  agenda_.clear();
  agenda_.set_bounded(stable_ || plan().timing == Timing::bounded);
  agenda_.set_now(state.now);
  agenda_.set_serial(state.serial);
}

Value World::save() const {
  SavedWorld saved{state()};
  for (const Slot slot : agenda_.in_order()) {
    saved.events.push_back(agenda_[slot]);
    if (agenda_[slot].is_disk_completion()) saved.disk_requests.push_back(disk_queue_[slot]);
  }
  Value value = to_value(saved);
  if (saved.disk_requests.empty()) value.items.pop_back();
  return value;
}

void World::load(const Value& saved) {
  SavedWorld loaded;
  from_value(saved, loaded);
  if (!fits(loaded.state, plan())) {
    throw InputError("the hosts, disks, cuts or budget do not fit the plan", saved.line);
  }
  if (std::ranges::count_if(loaded.events, &Event::is_disk_completion) !=
      std::ssize(loaded.disk_requests)) {
    throw InputError("expected one of disk_requests for each disk completion", saved.line);
  }
  reset(std::move(loaded.state));
  auto request = loaded.disk_requests.begin();
  for (const Event& event : loaded.events) {
    if (!fits(event, *this)) throw InputError("impossible event " + show(event), saved.line);
    const Slot slot = agenda_.add(event);
    if (event.is_disk_completion()) disk_queue_[slot] = std::move(*request++);
  }
  find_ready_events();
}

void World::pack(fields::Packer& packer) const {
  fields::pack(packer, std::tie(hosts_, network_, budget_, end_, stable_));
  agenda_.pack(packer);
  for (Slot slot = 0; slot < agenda_.slots(); ++slot) {
    if (agenda_[slot].is_disk_completion()) fields::pack(packer, disk_queue_[slot]);
  }
}

void World::unpack(fields::Unpacker& unpacker) {
  auto parts = std::tie(hosts_, network_, budget_, end_, stable_);
  fields::unpack(unpacker, parts);
  agenda_.unpack(unpacker);
  for (Slot slot = 0; slot < agenda_.slots(); ++slot) {
    if (agenda_[slot].is_disk_completion()) fields::unpack(unpacker, disk_queue_[slot]);
  }
  find_ready_events();
}

}  // namespace simcheck::detail::world
