#pragma once

#include <memory>
#include <vector>

#include <simcheck/core/kernel/explorable/stepper.hpp>
#include <simcheck/core/systems/cluster/world/world.hpp>

// The model checker's fast way through a cluster's states.
//
// A cluster has few distinct nodes, messages and systems, and very many ways of combining them. So
// each such part is interned (parts.hpp), and a state is a short vector of their numbers with a
// hash that is updated in place (compact_state.hpp). What a handler does depends on only a few
// parts, so its effect is memoised (memo.hpp), and most steps run none of the user's code.
//
// When the memo has no answer, the parts are loaded into a real cluster (live_cluster.hpp), the
// real step runs there, and the difference is remembered. What a fault does is therefore written
// once, in the world. The stepper repeats only the rules for which events are enabled, and when.
//
// A cluster that does not fit this form, such as one whose nodes hold times, makes the stepper
// throw explorable::Unsuitable. The search then starts again with whole states.
namespace simcheck::detail::cluster::stepper {

/// The parts of a live cluster that have the user's types. A node comes with its durable state.
class UserParts {
 public:
  UserParts() = default;
  UserParts(const UserParts&) = delete;
  UserParts& operator=(const UserParts&) = delete;
  virtual ~UserParts() = default;

  virtual world::World& world() = 0;
  [[nodiscard]] virtual bool has_settled() const = 0;
  /// From now on each node whose state a property looks at is appended to `reads`, unless it is
  /// null.
  virtual void track_reads(std::vector<NodeId>* reads) = 0;

  virtual void identify_system(explorable::IdentityWriter& writer) const = 0;
  virtual void pack_system(fields::Packer& packer) const = 0;
  virtual void unpack_system(fields::Unpacker& unpacker) = 0;

  virtual void identify_node(NodeId node, explorable::IdentityWriter& writer) const = 0;
  virtual void pack_node(NodeId node, fields::Packer& packer) const = 0;
  /// The world must already say whether the node is down.
  virtual void unpack_node(NodeId node, fields::Unpacker& unpacker) = 0;

  virtual void identify_message(world::Slot slot, explorable::IdentityWriter& writer) const = 0;
  virtual void pack_message(world::Slot slot, fields::Packer& packer) const = 0;
  virtual void unpack_message(world::Slot slot, fields::Unpacker& unpacker) = 0;
};

std::unique_ptr<explorable::Stepper> create_stepper(std::unique_ptr<UserParts> parts,
                                                    const explorable::StepperSetup& setup);

}  // namespace simcheck::detail::cluster::stepper
