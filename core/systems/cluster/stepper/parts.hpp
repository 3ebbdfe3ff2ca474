#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <simcheck/core/kernel/explorable/stepper.hpp>
#include <simcheck/core/systems/cluster/world/world.hpp>

// The parts into which the model checker cuts a cluster's state. Each distinct part is kept once,
// and never changes.
namespace simcheck::detail::cluster::stepper {

using PartId = std::uint32_t;
inline constexpr PartId no_part = ~PartId{0};

/// With this many nodes and clients, a set of links fits in one word.
inline constexpr std::uint32_t max_nodes = 8;

/// A bit for each node, and a bit for each pair of a sender and a receiver.
using NodeBits = std::uint32_t;
using LinkBits = std::uint64_t;

constexpr NodeBits bit_of(NodeId node) { return NodeBits{1} << node.index; }
constexpr LinkBits bit_of(NodeId from, NodeId to) {
  return LinkBits{1} << ((from.index * max_nodes) + to.index);
}

struct Part {
  PartId id = no_part;
  std::uint64_t hash = 0;  // Of its identity. A state's fingerprint comes from the sum of these.
  std::vector<std::uint8_t> packed;
};

/// A message or a timer, without its times. `packed` holds a message's contents.
struct EventPart : Part {
  world::Event event;
  LinkBits link = 0;  // 0 for a timer.
  Action action;      // As it is spelled while its receiver is up.
};

/// The hosts, the cuts and the budget of faults, with what follows from them.
struct WorldPart : Part {
  /// An enabled fault or recovery that is not on a message.
  struct Fault {
    Action action;
    NodeBits nodes = 0;  // Those whose code, disk or timers it can touch.
  };

  world::WorldState state;  // Without the times and the disks.
  bool has_disks = false;

  /// Worlds that differ only in budgets that no handler or property can see share this number.
  PartId setting = no_part;

  bool bounded = false;
  bool can_stabilise = false;
  NodeBits down = 0;
  NodeBits paused = 0;
  LinkBits open = 0;  // A message that is first on one of these can arrive.
  LinkBits droppable = 0;
  LinkBits duplicable = 0;
  std::vector<Fault> faults;
  std::size_t faults_before_drop = 0;  // Where faults on messages come in the list of actions.
};

/// Numbers the distinct parts of one kind. Any thread may call.
template <class P>
class PartTable {
 public:
  /// The part with this identity. If it is new, `fill(part)` is called to complete it.
  template <class Fill>
  const P& intern(fields::Bytes identity, const Fill& fill) {
    const std::string_view text(reinterpret_cast<const char*>(identity.data()), identity.size());
    const std::scoped_lock lock(mutex_);
    if (const auto found = ids_.find(text); found != ids_.end()) return parts_[found->second];
    P part;
    part.id = static_cast<PartId>(parts_.size());
    part.hash = base::hash_bytes(text);
    fill(part);
    parts_.push_back(std::move(part));
    ids_.emplace(identities_.emplace_back(text), parts_.back().id);
    return parts_.back();
  }

  /// Appends the parts that a thread's own list of them still lacks.
  void update(std::vector<const P*>& known) {
    const std::scoped_lock lock(mutex_);
    while (known.size() < parts_.size()) known.push_back(&parts_[known.size()]);
  }

 private:
  std::mutex mutex_;
  std::deque<P> parts_;
  std::deque<std::string> identities_;
  std::unordered_map<std::string_view, PartId> ids_;
};

/// One thread's way to find parts by number, which takes the table's lock only to learn of new
/// ones.
template <class P>
class PartIndex {
 public:
  explicit PartIndex(PartTable<P>& table) : table_(&table) {}

  const P& operator[](PartId id) {
    if (id >= known_.size()) [[unlikely]] {
      table_->update(known_);
    }
    return *known_[id];
  }

 private:
  PartTable<P>* table_;
  std::vector<const P*> known_;
};

/// What the threads of one search share.
struct PartTables final : explorable::SharedByThreads {
  PartTable<WorldPart> worlds;
  PartTable<Part> settings;
  PartTable<Part> systems;
  PartTable<Part> nodes;  // Each with its disk. Its identity also has the names of its timers.
  PartTable<EventPart> events;
};

}  // namespace simcheck::detail::cluster::stepper
