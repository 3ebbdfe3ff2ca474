#include <simcheck/core/systems/scheduling/actor_scheduler.hpp>

namespace simcheck::detail::scheduling {

void ActorFeed::grow(ActorNumber actor) {
  constexpr std::size_t usual_actors = 16;
  noted_.reserve(usual_actors);
  changed_.reserve(usual_actors);
  noted_.resize(std::size_t{actor} + 1);
}

/// A scheduler that comes in the middle of a run knows nothing yet, so every actor is news to it.
void ActorFeed::attach(Scheduler& scheduler) {
  scheduler_ = &scheduler;
  listener_ = dynamic_cast<ActorScheduler*>(&scheduler);
  for (ActorNumber actor = 0; actor < noted_.size(); ++actor) note_change(actor);
}

}  // namespace simcheck::detail::scheduling
