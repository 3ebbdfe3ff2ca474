#include <stdexcept>

#include <simcheck/core/systems/parallel/event.hpp>

namespace simcheck::detail::parallel {

void Bounds::refuse(ActorId sender, Instant now, ActorId receiver, Ticks delay) const {
  const std::string who = sender.is_nobody()
                              ? "the start"
                              : fmt::format("{}, at time {},", sender.word().text(), now.ticks);
  const std::string whom = receiver.is_nobody() ? "no actor" : receiver.word().text();
  std::string problem = fmt::format(", which is unknown: the universe has {} founders", founders);
  if (delay <= 0) {
    problem = fmt::format(" with a delay of {}: a delay must be positive", delay);
  } else if (now + delay == Instant::never()) {
    problem = fmt::format(" with a delay of {}, which is past the end of time", delay);
  }
  throw std::invalid_argument(fmt::format("{} sent a signal to {}{}", who, whom, problem));
}

}  // namespace simcheck::detail::parallel
