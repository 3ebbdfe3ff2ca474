#pragma once

#include <array>
#include <memory>
#include <vector>

#include <simcheck/core/systems/cluster/stepper/memo.hpp>
#include <simcheck/core/systems/cluster/stepper/stepper.hpp>

namespace simcheck::detail::cluster::stepper {

/// Moves states between their compact form and a real cluster, whose code can then run on them.
///
/// In the real cluster the time is always 0 when a state has been loaded. Each function that reads
/// the cluster throws explorable::Unsuitable if it finds what the compact form cannot hold.
class LiveCluster {
 public:
  LiveCluster(std::unique_ptr<UserParts> user, PartTables& tables, bool judges_end);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] UserParts& user() { return *user_; }

  /// The state that the cluster is in.
  CompactState capture();

  /// Loads the world, the system and the nodes, which is all that a property can see.
  void load_view(const CompactState& state);
  /// Loads the events too.
  void load(const CompactState& state);
  /// Call this when a step has run, and `effect_since` will not be asked what it changed.
  void forget();

  /// A compact action, as the cluster that has just been loaded spells it.
  [[nodiscard]] Action action_on(world::Slot slot, Action action) const;

  /// What a step has changed since `before` was loaded. `taken` is the event that it was about, if
  /// any, and `touched` has all the nodes that it can have changed.
  Effect effect_since(const CompactState& before, world::Slot taken, NodeBits touched);

 private:
  const WorldPart& intern_world();
  const Part& intern_system();
  const Part& intern_node(NodeId node);
  Pending intern_event(world::Slot slot);
  void describe_world(WorldPart& part);
  void require_plain_user_part() const;
  void note_changed_events(Effect& effect, const CompactState& before, world::Slot taken);

  std::unique_ptr<UserParts> user_;
  world::World* world_;
  PartTables* tables_;
  PartIndex<Part> systems_;
  PartIndex<Part> nodes_;
  Layout layout_;
  Disk blank_disk_;  // Stands for each node's disk until some node uses one.

  // What the cluster holds now, so that a part is not unpacked again.
  PartId loaded_system_ = no_part;
  std::array<PartId, max_nodes> loaded_nodes_{};
  std::vector<world::Slot> loaded_slots_;  // Where each event of the compact state went.

  explorable::IdentityWriter writer_;
  fields::Packer packer_;
};

}  // namespace simcheck::detail::cluster::stepper
