#pragma once

#include <map>
#include <vector>

#include <simcheck/core/systems/parallel/outcome.hpp>

namespace simcheck::detail::parallel {

/// The actors that one thread owns, and what their committed events add up to. A Slot is a
/// LogicalProcess with whatever else the engine keeps for each.
template <class U, class Slot = LogicalProcess<U>>
class Population {
 public:
  Population() = default;

  /// Takes the founders numbered from `first` up to `last`.
  Population(InitialState<U>& initial, std::uint64_t first, std::uint64_t last, bool keep_history)
      : first_(first), keeps_history_(keep_history), founders_(last - first) {
    for (std::uint64_t number = first; number < last; ++number) {
      LogicalProcess<U>& founder = founders_[number - first];
      founder = std::move(initial.founders[number]);
      if (keeps_history_) record(ActorId(number), {}, founder.state);
    }
  }

  /// Makes an empty slot for a descendant that has none. A slot stays where it is until forgotten.
  Slot& operator[](ActorId actor) {
    return actor.is_descendant() ? descendants_[actor] : founders_[actor.number() - first_];
  }

  /// Frees the slot of a descendant that is not alive, so that memory follows the living alone.
  void forget_if_gone(ActorId actor, const Slot& slot) {
    if (slot.state || !actor.is_descendant()) return;
    add_chain(actor, slot.progress.chain);
    descendants_.erase(actor);
  }

  [[nodiscard]] bool keeps_history() const { return keeps_history_; }

  void record(ActorId actor, Instant time, std::optional<typename U::Actor> state) {
    history_.record(actor, time, std::move(state));
  }

  void count(const Notes& notes) {
    for (const auto& [counter, amount] : notes.counts) counters_[counter] += amount;
  }

  /// Calls `visit(actor, slot)` for each, in order.
  template <class Visit>
  void for_each(const Visit& visit) const {
    std::uint64_t number = first_;
    for (const Slot& founder : founders_) visit(ActorId(number++), founder);
    for (const auto& [actor, slot] : descendants_) visit(actor, slot);
  }

  void add_to(UniverseOutcome<U>& outcome) && {
    for_each([&](ActorId actor, const Slot& slot) {
      add_chain(actor, slot.progress.chain);
      if (slot.state) outcome.actors.emplace(actor, *slot.state);
    });
    outcome.events += events_;
    outcome.digest += digest_;
    for (const auto& [counter, amount] : counters_) outcome.counters[counter.text()] += amount;
    outcome.history.merge(std::move(history_));
  }

 private:
  void add_chain(ActorId actor, const run::Chain& chain) {
    events_ += chain.length;
    digest_ += run::digest_of(actor.word(), chain);
  }

  std::uint64_t first_ = 0;
  bool keeps_history_ = false;
  std::vector<Slot> founders_;
  std::map<ActorId, Slot> descendants_;

  // Of the actors that have been forgotten.
  std::uint64_t events_ = 0;
  std::uint64_t digest_ = 0;

  model::Counts counters_;
  StateHistory<typename U::Actor> history_;
};

}  // namespace simcheck::detail::parallel
