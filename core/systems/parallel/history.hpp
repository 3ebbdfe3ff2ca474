#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include <simcheck/core/kernel/base/time.hpp>
#include <simcheck/core/systems/parallel/actor_id.hpp>

namespace simcheck {

/// Every actor's state over time, as one version for each time at which it changed. Versions share
/// the parts that are Shared or in a SharedVector, until those change.
template <class Actor>
class StateHistory {
 public:
  struct Version {
    Instant since;
    std::optional<Actor> state;  // Empty once the actor has retired.
  };

  /// The state after every event up to and including `time`; null if the actor did not exist then.
  [[nodiscard]] const Actor* at(ActorId actor, Instant time) const {
    const std::span<const Version> all = versions(actor);
    const auto later = std::ranges::upper_bound(all, time, {}, &Version::since);
    if (later == all.begin()) return nullptr;
    const std::optional<Actor>& state = std::prev(later)->state;
    return state ? &*state : nullptr;
  }

  /// Oldest first.
  [[nodiscard]] std::span<const Version> versions(ActorId actor) const {
    const auto found = lives_.find(actor);
    return found != lives_.end() ? found->second : std::span<const Version>();
  }

  /// Every actor that there has been, in order.
  [[nodiscard]] std::vector<ActorId> actors() const {
    std::vector<ActorId> actors;
    actors.reserve(lives_.size());
    for (const auto& life : lives_) actors.push_back(life.first);
    return actors;
  }

  // For the engine.

  void record(ActorId actor, Instant time, std::optional<Actor> state) {
    std::vector<Version>& life = lives_[actor];
    if (!life.empty() && life.back().since == time) life.pop_back();
    life.push_back({time, std::move(state)});
  }

  /// The two must have no actor in common.
  void merge(StateHistory&& other) { lives_.merge(other.lives_); }

 private:
  std::map<ActorId, std::vector<Version>> lives_;
};

}  // namespace simcheck
