#pragma once

#include <memory>
#include <vector>

#include <simcheck/core/systems/cluster/stepper/stepper.hpp>

// The thin typed layer between a cluster and its stepper, which is compiled once for all systems.
namespace simcheck {

template <class System>
class Cluster;

namespace detail::cluster {

template <class System>
class TypedParts final : public stepper::UserParts {
 public:
  explicit TypedParts(Cluster<System>& cluster) : cluster_(&cluster) {}

  world::World& world() override { return cluster_->world_; }
  [[nodiscard]] bool has_settled() const override { return cluster_->has_settled(); }
  void track_reads(std::vector<NodeId>* reads) override { cluster_->reads_ = reads; }

  void identify_system(explorable::IdentityWriter& writer) const override {
    fields::identify(writer, cluster_->system_);
  }
  void pack_system(fields::Packer& packer) const override {
    fields::pack(packer, cluster_->system_);
  }
  void unpack_system(fields::Unpacker& unpacker) override {
    fields::unpack(unpacker, cluster_->system_);
  }

  void identify_node(NodeId node, explorable::IdentityWriter& writer) const override {
    fields::identify(writer, cluster_->nodes_[node.index]);
    if constexpr (has_durable_state) fields::identify(writer, cluster_->durable_[node.index]);
  }

  void pack_node(NodeId node, fields::Packer& packer) const override {
    if (const auto& slot = cluster_->nodes_[node.index]) fields::pack(packer, *slot);
    if constexpr (has_durable_state) fields::pack(packer, cluster_->durable_[node.index]);
  }

  void unpack_node(NodeId node, fields::Unpacker& unpacker) override {
    auto& slot = cluster_->nodes_[node.index];
    if (world().hosts().is_down(node)) {
      slot.reset();
    } else {
      fields::unpack(unpacker, slot ? *slot : cluster_->build_node(node));
    }
    if constexpr (has_durable_state) fields::unpack(unpacker, cluster_->durable_[node.index]);
  }

  void identify_message(world::Slot slot, explorable::IdentityWriter& writer) const override {
    fields::identify(writer, *cluster_->messages_[slot]);
  }
  void pack_message(world::Slot slot, fields::Packer& packer) const override {
    fields::pack(packer, *cluster_->messages_[slot]);
  }
  void unpack_message(world::Slot slot, fields::Unpacker& unpacker) override {
    auto& message = cluster_->message_in(slot);
    fields::unpack(unpacker, message ? *message : message.emplace());
  }

 private:
  static constexpr bool has_durable_state = Cluster<System>::has_durable_state;

  Cluster<System>* cluster_;
};

}  // namespace detail::cluster

template <class System>
struct detail::explorable::OwnStepper<Cluster<System>> {
  static std::unique_ptr<Stepper> create(const StepperSetup& setup) {
    auto& live = model_of<Cluster<System>>(*setup.instance);
    return cluster::stepper::create_stepper(std::make_unique<cluster::TypedParts<System>>(live),
                                            setup);
  }
};

}  // namespace simcheck
