#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <utility>
#include <vector>

#include <simcheck/core/kernel/model/choice_source.hpp>
#include <simcheck/core/systems/cluster/stepper/compact_state.hpp>

namespace simcheck::detail::cluster::stepper {

/// What a step or a call of `check` did, in terms that hold in every state where it would run
/// alike.
struct Effect {
  const WorldPart* world = nullptr;  // Null if it is unchanged.
  PartId system = no_part;           // Likewise.
  std::uint32_t statements = 0;      // The number of what it stated.
  std::uint64_t hash_change = 0;     // Of the world, the system and the nodes.
  NodeBits touched = 0;              // The nodes that it read or changed.
  bool changes_view = false;         // It changes something that a property can see.

  bool chose = false;  // It made a choice, so the step has other effects too.

  // Of a call of `check`.
  bool settled = false;
  bool within_bounds = true;

  std::vector<std::pair<NodeId, PartId>> nodes;  // Those that changed.
  std::vector<Pending> added;
  std::vector<const EventPart*> cancelled;

  /// A step that changes the world can lose the messages on some links. Which it loses is learnt
  /// link by link, as states with messages on them come up.
  LinkBits links_known = 0;
  LinkBits links_lost = 0;
};

/// Something that a step looked at beyond its key, and what it found.
struct Dependency {
  enum class On : std::uint8_t { node, world, choice, nothing };

  On on = On::nothing;
  NodeId node = {};
  model::ChoiceRequest request = {};
  std::uint64_t value = 0;  // The number of the part, or the answer.
};

/// What every step depends on: which step it is, and three parts.
struct MemoKey {
  constexpr MemoKey() = default;
  constexpr MemoKey(std::uint32_t step, PartId world, PartId system, PartId node)
      : high((std::uint64_t{step} << 32) | world), low((std::uint64_t{system} << 32) | node) {}
  bool operator==(const MemoKey&) const = default;

  std::uint64_t high = 0;
  std::uint64_t low = 0;
};

/// One thread's memory of the steps that it has run.
///
/// Under each key is a decision tree: the code is deterministic,
/// so what it looks at next depends only on what it has seen so far. Each inner node of the tree
/// names a part to look at or a choice to make, and each leaf is an effect.
class Memo {
 public:
  using Key = MemoKey;

  /// No key's `step` may be this or above.
  static constexpr std::uint32_t first_reserved_step = 0xfffffffe;

  /// Null if the step has not been run so. Choices on the way are put to `choices`, and the answers
  /// appended to `answers`.
  Effect* find(Key key, const CompactState& state, model::ChoiceSource& choices,
               std::vector<std::int64_t>& answers) {
    while (true) {
      const Entry& entry = entries_[place_of(key)];
      if (entry.key == vacant) return nullptr;
      if (entry.next == Dependency::On::nothing) return entry.effect;
      if (entry.next == Dependency::On::choice) {
        answers.push_back(choices.answer(requests_[entry.operand]));
        key = branch(entry.number, static_cast<std::uint64_t>(answers.back()));
      } else {
        const bool on_node = entry.next == Dependency::On::node;
        key = branch(entry.number, on_node ? state.nodes[entry.operand] : state.world->id);
      }
    }
  }

  /// Replaces any effect that is known already. Throws explorable::Unsuitable if the step looked at
  /// other things than it did before.
  Effect& add(Key key, std::span<const Dependency> dependencies, Effect effect);

  [[nodiscard]] std::size_t size() const { return effects_.size(); }

 private:
  static constexpr Key vacant{first_reserved_step + 1, 0, 0, 0};

  struct Entry {
    Key key = vacant;
    union {
      Effect* effect = nullptr;  // In a leaf.
      std::uint32_t number;      // In an inner node. It is part of its children's keys.
    };
    std::uint32_t operand = 0;  // A node, or an index into `requests_`.
    Dependency::On next = Dependency::On::nothing;
  };

  static Key branch(std::uint32_t parent, std::uint64_t value) {
    Key key(first_reserved_step, parent, 0, 0);
    key.low = value;
    return key;
  }

  [[nodiscard]] std::size_t place_of(const Key& key) const {
    std::size_t place = base::combine(key.high * base::golden_gamma, key.low) & mask_;
    while (entries_[place].key != key && entries_[place].key != vacant) place = (place + 1) & mask_;
    return place;
  }

  /// Returns the entry, and whether it is new.
  std::pair<Entry&, bool> claim(const Key& key);

  std::size_t mask_ = 255;
  std::vector<Entry> entries_ =
      std::vector<Entry>(mask_ + 1);  // Open-addressed, at most half full.
  std::uint32_t used_ = 0;
  std::vector<model::ChoiceRequest> requests_;
  std::deque<Effect> effects_;
};

}  // namespace simcheck::detail::cluster::stepper
