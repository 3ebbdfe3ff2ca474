#include <algorithm>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/kernel/fields/pack.hpp>
#include <simcheck/core/systems/cluster/stepper/live_cluster.hpp>
#include <simcheck/core/systems/cluster/world/actions.hpp>

namespace simcheck::detail::cluster::stepper {
namespace {

using world::Event;
using world::Slot;

void require(bool holds, const char* otherwise) {
  if (!holds) throw explorable::Unsuitable{otherwise};
}

/// Tells the kinds of part apart, so that two of different kinds never have the same hash.
enum class Kind : std::uint8_t { world, system, node, event };

void begin(explorable::IdentityWriter& writer, Kind kind) {
  writer.restart();
  writer.word(static_cast<std::uint64_t>(kind));
}

void identify_world(explorable::IdentityWriter& writer, const world::World& world,
                    const FaultBudget& budget) {
  begin(writer, Kind::world);
  fields::identify(writer, std::tuple(world.is_stable(), world.hosts().has_disks()));
  fields::identify(writer, std::tie(world.hosts().all(), world.network().cuts(), budget));
}

/// A handler can spend a kill, or a fault of its disk. It cannot even see the other budgets.
FaultBudget visible_to_handlers(FaultBudget budget) {
  for (const world::FaultKind& kind : world::fault_kinds()) {
    if (!kind.is_recovery() && kind.fault != Fault::kill) budget.*kind.budget = 0;
  }
  return budget;
}

NodeBits nodes_touched_by(const world::FaultKind& kind, const Action& action, std::uint32_t nodes) {
  if (kind.fault == Fault::stabilise) return bit_of(NodeId{nodes}) - 1;
  const bool on_a_node =
      kind.operands == world::Operands::node || kind.operands == world::Operands::node_and_amount;
  return on_a_node ? bit_of(action[0].node()) : 0;
}

}  // namespace

LiveCluster::LiveCluster(std::unique_ptr<UserParts> user, PartTables& tables, bool judges_end)
    : user_(std::move(user)),
      world_(&user_->world()),
      tables_(&tables),
      systems_(tables.systems),
      nodes_(tables.nodes),
      blank_disk_(world_->plan().disk) {
  const ClusterPlan& plan = world_->plan();
  // Times are needed for deadlines, and to tell whether a run has come to its horizon.
  layout_ = {world_->hosts().size(), plan.network.fifo,
             plan.timing == Timing::bounded || plan.settle > 0 || judges_end};
  require(layout_.nodes <= max_nodes, "it has more than 8 nodes and clients");
  forget();
}

void LiveCluster::forget() {
  loaded_system_ = no_part;
  loaded_nodes_.fill(no_part);
}

// From the cluster to parts.

/// One part stands for all with its identity. Bookkeeping from one path, put beside parts from
/// another, could make a state that no run has.
void LiveCluster::require_plain_user_part() const {
  require(!writer_.met_instant(), "a node, a message or the system holds a time");
  require(!writer_.met_bookkeeping(), "a node, a message or the system has bookkeeping");
}

const WorldPart& LiveCluster::intern_world() {
  identify_world(writer_, *world_, world_->budget());
  require(!writer_.met_instant(), "a clock drifts");
  return tables_->worlds.intern(writer_.result(), [&](WorldPart& part) { describe_world(part); });
}

void LiveCluster::describe_world(WorldPart& part) {
  const world::World& world = *world_;
  explorable::IdentityWriter setting;
  identify_world(setting, world, visible_to_handlers(world.budget()));
  part.setting = tables_->settings.intern(setting.result(), [](Part& /*unused*/) {}).id;
  part.state = world.state();
  part.state.disks.clear();
  part.has_disks = world.hosts().has_disks();
  part.bounded = world.agenda().is_bounded();
  part.can_stabilise = world::allows(world, Fault::stabilise);

  for (NodeId to; to.index < layout_.nodes; ++to.index) {
    if (world.hosts().is_down(to)) part.down |= bit_of(to);
    if (world.hosts().is_paused(to)) part.paused |= bit_of(to);
    for (NodeId from; from.index < layout_.nodes; ++from.index) {
      const LinkBits link = bit_of(from, to);
      if (!world.hosts().is_paused(to) && world.network().reaches(from, to)) part.open |= link;
      if (world::allows(world, Fault::drop, from, to)) part.droppable |= link;
      if (world::allows(world, Fault::duplicate, from, to)) part.duplicable |= link;
    }
  }

  Actions enabled;
  world::list_actions(world, enabled);
  for (Action action : enabled) {
    const world::FaultKind* kind = world::find_fault_kind(action.verb);
    if (kind == nullptr || kind->operands == world::Operands::message) continue;
    if (kind->fault < Fault::drop) ++part.faults_before_drop;
    part.faults.push_back({action, nodes_touched_by(*kind, action, layout_.nodes)});
  }
}

const Part& LiveCluster::intern_system() {
  begin(writer_, Kind::system);
  user_->identify_system(writer_);
  require_plain_user_part();
  const Part& interned = tables_->systems.intern(writer_.result(), [&](Part& part) {
    packer_.truncate();
    user_->pack_system(packer_);
    part.packed.assign(packer_.bytes().begin(), packer_.bytes().end());
  });
  loaded_system_ = interned.id;
  return interned;
}

const Part& LiveCluster::intern_node(NodeId node) {
  begin(writer_, Kind::node);
  writer_.node(node);
  user_->identify_node(node, writer_);
  require_plain_user_part();

  const world::Hosts& hosts = world_->hosts();
  const Disk& disk = hosts.has_disks() ? hosts.disks()[node.index] : blank_disk_;
  fields::identify(writer_, disk);
  require(!writer_.met_instant(), "a disk holds a time");

  // A handler can ask which timers are set, and what it cancels depends on that too.
  std::vector<Word> timers;
  const world::Agenda& agenda = world_->agenda();
  for (Slot slot = 0; slot < agenda.slots(); ++slot) {
    if (agenda[slot].is_timer() && agenda[slot].to == node) timers.push_back(agenda[slot].name);
  }
  writer_.unordered(timers);

  const Part& interned = tables_->nodes.intern(writer_.result(), [&](Part& part) {
    packer_.truncate();
    user_->pack_node(node, packer_);
    fields::pack(packer_, disk);
    part.packed.assign(packer_.bytes().begin(), packer_.bytes().end());
  });
  loaded_nodes_[node.index] = interned.id;
  return interned;
}

Pending LiveCluster::intern_event(Slot slot) {
  const Event& event = world_->agenda()[slot];
  require(event.is_message() || event.is_timer(), "its disks take time");
  begin(writer_, Kind::event);
  fields::identify(writer_, std::tie(event.kind, event.from, event.to, event.name));
  if (event.is_message()) user_->identify_message(slot, writer_);
  require_plain_user_part();

  const EventPart& interned = tables_->events.intern(writer_.result(), [&](EventPart& part) {
    part.event = {event.kind, event.from, event.to, event.name};
    part.action = *world::event_action(*world_, slot);
    part.action.cause = 0;
    if (!event.is_message()) return;
    part.action.verb = world::deliver_verb;
    part.link = bit_of(event.from, event.to);
    packer_.truncate();
    user_->pack_message(slot, packer_);
    part.packed.assign(packer_.bytes().begin(), packer_.bytes().end());
  });

  if (event.earliest == Instant::never()) return {&interned, never, never};
  if (!layout_.timed) return {&interned};
  const auto from_now = [now = world_->now()](Instant time) {
    return time == Instant::never() ? never : std::max<Ticks>(time - now, 0);
  };
  return {&interned, from_now(event.earliest), from_now(event.deadline)};
}

CompactState LiveCluster::capture() {
  CompactState state;
  state.world = &intern_world();
  const Part& system = intern_system();
  state.system = system.id;
  state.parts_hash = state.world->hash + system.hash;
  for (NodeId node; node.index < layout_.nodes; ++node.index) {
    const Part& part = intern_node(node);
    state.nodes[node.index] = part.id;
    state.parts_hash += part.hash;
  }

  const world::Agenda& agenda = world_->agenda();
  state.slots.resize(agenda.slots());
  for (Slot first = 0; first < agenda.slots(); ++first) {
    if (agenda[first].kind == Event::Kind::none) {
      state.free_slots.push_back(first);
    } else if (!agenda.waits_its_turn(first)) {
      std::uint32_t ahead = 0;
      for (Slot slot = first; slot != world::no_slot; slot = agenda.behind(slot)) {
        state.slots[slot] = intern_event(slot);
        state.slots[slot].ahead = ahead++;
      }
    }
  }
  const bool ends = layout_.timed && world_->end() != Instant::never();
  state.end = ends ? std::max<Ticks>(world_->end() - world_->now(), -1) : never;
  state.rehash_events();
  state.verify(layout_);
  return state;
}

Effect LiveCluster::effect_since(const CompactState& before, Slot taken, NodeBits touched) {
  Effect effect{.touched = touched};
  if (const WorldPart& world = intern_world(); &world != before.world) {
    effect.world = &world;
    effect.hash_change += world.hash - before.world->hash;
    effect.changes_view = world.setting != before.world->setting;
  }
  if (touched != 0) {
    if (const Part& system = intern_system(); system.id != before.system) {
      effect.system = system.id;
      effect.hash_change += system.hash - systems_[before.system].hash;
      effect.changes_view = true;
    }
  }
  for (NodeId node; node.index < layout_.nodes; ++node.index) {
    if ((touched & bit_of(node)) == 0) continue;
    const Part& part = intern_node(node);
    if (part.id == before.nodes[node.index]) continue;
    effect.nodes.emplace_back(node, part.id);
    effect.hash_change += part.hash - nodes_[before.nodes[node.index]].hash;
    effect.changes_view = true;
  }
  note_changed_events(effect, before, taken);
  return effect;
}

/// An event that was loaded has the number of its compact slot, plus one, as its serial.
void LiveCluster::note_changed_events(Effect& effect, const CompactState& before, Slot taken) {
  const world::Agenda& agenda = world_->agenda();
  std::vector<Slot> added;
  for (Slot slot = 0; slot < agenda.slots(); ++slot) {
    const Event& event = agenda[slot];
    if (event.kind != Event::Kind::none && event.serial > before.slots.size())
      added.push_back(slot);
  }
  std::ranges::sort(added, {}, [&agenda](Slot slot) { return agenda[slot].serial; });
  for (const Slot slot : added) effect.added.push_back(intern_event(slot));

  LinkBits links_kept = 0;
  for (Slot slot = 0; slot < before.slots.size(); ++slot) {
    const EventPart* part = before.slots[slot].part;
    if (part == nullptr || slot == taken) continue;
    const Event& now = agenda[loaded_slots_[slot]];
    const bool kept = now.kind != Event::Kind::none && now.serial == slot + 1;
    (kept ? links_kept : effect.links_lost) |= part->link;
    if (!kept && part->link == 0 && std::ranges::count(effect.added, part, &Pending::part) == 0) {
      effect.cancelled.push_back(part);
    }
  }
  effect.links_known = links_kept | effect.links_lost;
  require((links_kept & effect.links_lost) == 0, "a step lost only some messages of a link");
}

// From parts to the cluster.

void LiveCluster::load_view(const CompactState& state) {
  world::WorldState loaded = state.world->state;
  loaded.now = {};
  loaded.end = {state.end};
  loaded.serial = static_cast<std::uint32_t>(state.slots.size());
  world::Hosts& hosts = world_->hosts();
  if (state.world->has_disks) {
    // Most are the right disks already, and moving them spares unpacking them.
    loaded.disks.reserve(layout_.nodes);
    for (NodeId node; node.index < layout_.nodes; ++node.index) {
      loaded.disks.push_back(std::move(hosts.disk(node)));
    }
  }
  world_->reset(std::move(loaded));

  if (std::exchange(loaded_system_, state.system) != state.system) {
    fields::Unpacker unpacker(systems_[state.system].packed.data());
    user_->unpack_system(unpacker);
  }
  for (NodeId node; node.index < layout_.nodes; ++node.index) {
    const PartId id = state.nodes[node.index];
    if (std::exchange(loaded_nodes_[node.index], id) == id) continue;
    fields::Unpacker unpacker(nodes_[id].packed.data());
    user_->unpack_node(node, unpacker);
    if (hosts.has_disks()) fields::unpack(unpacker, hosts.disk(node));
  }
}

void LiveCluster::load(const CompactState& state) {
  load_view(state);
  loaded_slots_.assign(state.slots.size(), world::no_slot);
  // The messages of a FIFO link must be added in their order.
  std::size_t left = state.slots.size() - state.free_slots.size();
  for (std::uint32_t ahead = 0; left > 0; ++ahead) {
    for (Slot slot = 0; slot < state.slots.size(); ++slot) {
      const Pending& pending = state.slots[slot];
      if (pending.part == nullptr || pending.ahead != ahead) continue;
      Event event = pending.part->event;
      event.earliest = {pending.earliest};
      event.deadline = {pending.deadline};
      event.due = {pending.due()};
      event.serial = slot + 1;
      loaded_slots_[slot] = world_->agenda().add(event);
      fields::Unpacker unpacker(pending.part->packed.data());
      if (event.is_message()) user_->unpack_message(loaded_slots_[slot], unpacker);
      --left;
    }
  }
  world_->find_ready_events();
}

Action LiveCluster::action_on(Slot slot, Action action) const {
  action.handle = world::event_action(*world_, loaded_slots_[slot])->handle;
  return action;
}

}  // namespace simcheck::detail::cluster::stepper
