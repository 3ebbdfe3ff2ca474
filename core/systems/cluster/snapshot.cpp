#include <algorithm>

#include <simcheck/core/kernel/fields/pack.hpp>
#include <simcheck/core/systems/cluster/snapshot.hpp>

// A world as a state: saved, loaded, hashed and shown.
namespace simcheck::detail::cluster {
namespace {

struct SavedWorld {
  World::State state;
  std::vector<Pending> events;
  SIMCHECK_FIELDS(state, events)
};

bool fits(const World::State& state, const ClusterPlan& plan) {
  const std::size_t size = plan.nodes + plan.clients;
  const auto is_link = [&plan](std::pair<NodeId, NodeId> cut) {
    return cut.first.index < plan.nodes && cut.second.index < plan.nodes;
  };
  const auto is_host = [](const Host& host) {
    return host.status <= Host::Status::paused && host.clock.is_valid();
  };
  if (state.stable && fields::fingerprint(state.budget) != fields::fingerprint(FaultBudget()))
    return false;
  return state.now.ticks >= 0 && state.hosts.size() == size &&
         std::ranges::all_of(state.hosts, is_host) &&
         (state.disks.empty() || state.disks.size() == size) &&
         std::ranges::is_sorted(state.cuts) && std::ranges::all_of(state.cuts, is_link);
}

bool fits(const Pending& event, const World& world) {
  if (event.from.index >= world.size() || event.to.index >= world.size()) return false;
  if (event.earliest.ticks < 0 || event.earliest > std::min(event.deadline, event.due))
    return false;
  if (event.is_message()) return !event.name.empty();
  if (event.from != event.to || world.agenda().find_timer(event.to, event.name) != no_slot) {
    return false;
  }
  const Host::Status status = world.host(event.to).status;
  if (event.kind == Pending::Kind::timer)
    return status != Host::Status::down && !event.name.empty();
  return event.kind == Pending::Kind::end_of_pause && status == Host::Status::paused &&
         event.name.empty() && world.plan().timing == Timing::bounded;
}

}  // namespace

std::uint64_t World::fingerprint() const { return fields::fingerprint(state_); }

Value World::save() const {
  SavedWorld saved{state_};
  for (const Slot slot : agenda_.in_order()) saved.events.push_back(agenda_[slot]);
  return to_value(saved);
}

void World::load(const Value& saved) {
  SavedWorld loaded;
  from_value(saved, loaded);
  if (!fits(loaded.state, *plan_)) {
    throw InputError("the hosts, disks, cuts or budget do not fit the plan", saved.line);
  }
  state_ = std::move(loaded.state);
  agenda_ = Agenda(plan_->network.fifo);
  if (is_bounded()) agenda_.watch_deadlines();
  for (const Pending& event : loaded.events) {
    if (!fits(event, *this)) throw InputError("impossible event " + show(event), saved.line);
    agenda_.add(event);
  }
  refresh_all();
}

void World::pack(fields::Packer& packer) const {
  fields::pack(packer, state_);
  agenda_.pack(packer);
}

void World::unpack(fields::Unpacker& unpacker) {
  fields::unpack(unpacker, state_);
  agenda_.unpack(unpacker);
  if (is_bounded()) agenda_.watch_deadlines();
  refresh_all();
}

Value World::annotate(NodeId node, Value view) const {
  const Host& machine = host(node);
  std::string text;
  const auto say = [&text](const std::string& phrase) {
    text += (text.empty() ? "" : ", ") + phrase;
  };
  if (machine.status != Host::Status::running) say(show(machine.status));
  if (machine.side != 0) say(fmt::format("on side {}", machine.side));
  for (const auto& [from, to] : state_.cuts) {
    if (from == node) say("cut off from " + show(to));
  }
  if (machine.disk_is_out) say("disk out of order");
  if (text.empty()) return view;
  if (view.kind != Value::Kind::object) return Value::atom(text);
  view.add("host", Value::atom(text));
  return view;
}

SavedCluster load_cluster(const Value& saved, World& world, Director& director) {
  fields::expect_members(saved, {"nodes", "system", "world", "messages", "script_left"});
  const auto member = [&saved](std::string_view name) -> const Value& {
    const Value* found = saved.find(name);
    if (found == nullptr) throw InputError(fmt::format("the cluster lacks {}", name), saved.line);
    return *found;
  };
  world.load(member("world"));
  director.set_script_left(static_cast<std::size_t>(
      fields::expect_integer(member("script_left"), 0, std::ssize(world.plan().script))));

  SavedCluster parts{.system = &member("system")};
  for (const Value& node : fields::expect_list(member("nodes"), world.size())) {
    const NodeId id{static_cast<std::uint32_t>(parts.nodes.size())};
    const bool down = world.host(id).status == Host::Status::down;
    if (down != (node.kind == Value::Kind::nil)) {
      throw InputError(show(id) + " must be nil if its host is down, and only then", node.line);
    }
    parts.nodes.push_back(down ? nullptr : &node);
  }

  const Agenda& agenda = world.agenda();
  std::size_t count = 0;
  for (Slot slot = 0; slot < agenda.slots(); ++slot) count += agenda[slot].is_message() ? 1 : 0;
  const Value* message = fields::expect_list(member("messages"), count).data();
  for (Slot slot = 0; slot < agenda.slots(); ++slot) {
    parts.messages.push_back(agenda[slot].is_message() ? message++ : nullptr);
  }
  return parts;
}

}  // namespace simcheck::detail::cluster
