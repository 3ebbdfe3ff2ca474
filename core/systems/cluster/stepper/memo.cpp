#include <simcheck/core/systems/cluster/stepper/memo.hpp>

namespace simcheck::detail::cluster::stepper {
namespace {

void require_determinism(bool holds) {
  if (!holds) throw explorable::Unsuitable{"a handler went differently from the same state"};
}

}  // namespace

std::pair<Memo::Entry&, bool> Memo::claim(const Key& key) {
  if (used_ > mask_ / 2) {
    mask_ = (2 * mask_) + 1;
    for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(mask_ + 1))) {
      if (entry.key != vacant) entries_[place_of(entry.key)] = entry;
    }
  }
  Entry& entry = entries_[place_of(key)];
  const bool is_new = entry.key == vacant;
  entry.key = key;
  used_ += is_new ? 1 : 0;
  return {entry, is_new};
}

Effect& Memo::add(Key key, std::span<const Dependency> dependencies, Effect effect) {
  for (const Dependency& dependency : dependencies) {
    const auto [entry, is_new] = claim(key);
    const bool on_choice = dependency.on == Dependency::On::choice;
    if (is_new) {
      entry.number = used_;
      entry.next = dependency.on;
      entry.operand =
          on_choice ? static_cast<std::uint32_t>(requests_.size()) : dependency.node.index;
      if (on_choice) requests_.push_back(dependency.request);
    }
    require_determinism(entry.next == dependency.on &&
                        (on_choice || entry.operand == dependency.node.index));
    key = branch(entry.number, dependency.value);
  }

  const auto [leaf, is_new] = claim(key);
  if (is_new) return *(leaf.effect = &effects_.emplace_back(std::move(effect)));
  require_determinism(leaf.next == Dependency::On::nothing);
  effect.links_known |= leaf.effect->links_known;
  effect.links_lost |= leaf.effect->links_lost;
  return *leaf.effect = std::move(effect);
}

}  // namespace simcheck::detail::cluster::stepper
