#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <simcheck/core/kernel/model/scheduler.hpp>

// How models of threads and tasks talk to the schedulers that were made for them.
//
// Such a model has many actors, each with at most one enabled action, and a step changes few of
// them. Listing all actions at every step would make a run quadratic in the number of actors. So
// the model notes in an `ActorFeed` which actors a step has changed. Its `draw` hands those changes
// to the `ActorScheduler`, each with the `Intent` of the actor's next step, and the scheduler
// chooses one actor in logarithmic time. The schedulers themselves are in properties/schedulers.
namespace simcheck::detail::scheduling {

/// Actors are numbered from 0 without gaps, in order of birth.
using ActorNumber = std::uint32_t;

/// What an enabled actor will do first in its next step.
struct Intent {
  std::uint64_t object = 0;  // The lock or variable that it uses; 0 if it uses none.
  bool writes = false;
  bool yields = false;      // It is waiting in a loop, so others should go first.
  std::uint32_t place = 0;  // Numbers the places in the code without gaps; 0 if it is not known.
};

class ActorScheduler : public Scheduler {
 public:
  using Scheduler::Scheduler;

  /// Does nothing if the actor is already enabled.
  virtual void enable(ActorNumber actor, const Intent& intent) = 0;
  /// Does nothing if it is not.
  virtual void disable(ActorNumber actor) = 0;
  /// One of the enabled actors, which is then disabled. There must be one.
  virtual ActorNumber choose() = 0;
};

/// Keeps a scheduler's picture of a model up to date.
class ActorFeed {
 public:
  /// Call this for an actor that has taken a step, or that may have become enabled or disabled.
  void note_change(ActorNumber actor) {
    if (actor >= noted_.size()) [[unlikely]] {
      grow(actor);
    }
    if (noted_[actor] != 0) return;
    noted_[actor] = 1;
    changed_.push_back(actor);
  }

  /// The actor that goes next, or nothing if `scheduler` is not an ActorScheduler. `intent_of`
  /// gives an actor's Intent, or nothing if it is disabled. Some actor must be enabled.
  template <class IntentOf>
  std::optional<ActorNumber> choose(Scheduler& scheduler, const IntentOf& intent_of) {
    if (&scheduler != scheduler_) [[unlikely]] {
      attach(scheduler);
    }
    if (listener_ == nullptr) return std::nullopt;
    for (const ActorNumber actor : changed_) {
      noted_[actor] = 0;
      if (const std::optional<Intent> intent = intent_of(actor)) {
        listener_->enable(actor, *intent);
      } else {
        listener_->disable(actor);
      }
    }
    changed_.clear();
    const ActorNumber chosen = listener_->choose();
    note_change(chosen);
    return chosen;
  }

 private:
  void grow(ActorNumber actor);
  void attach(Scheduler& scheduler);

  Scheduler* scheduler_ = nullptr;
  ActorScheduler* listener_ = nullptr;  // The same, if it is of that kind.
  std::vector<ActorNumber> changed_;
  std::vector<std::uint8_t> noted_;  // By actor, whether it is in `changed_`.
};

}  // namespace simcheck::detail::scheduling
