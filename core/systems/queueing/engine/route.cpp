#include <simcheck/core/systems/queueing/engine/element.hpp>
#include <simcheck/core/systems/queueing/engine/route.hpp>

namespace simcheck::queueing::detail {

Route::Route(const Simulation& simulation, std::size_t node, std::size_t job_class)
    : visit_(&simulation.layout().nodes()[node].visits[job_class]),
      stream_(simulation.stream(node, job_class, Purpose::routing)) {
  for (const Link& link : visit_->links) {
    shuffled_.push_back(exits_.size());
    exits_.push_back({&simulation.element(link.node), static_cast<std::uint16_t>(link.job_class)});
    lottery_.add(link.weight);
  }
}

std::size_t Route::pick() {
  switch (visit_->routing) {
    case Routing::random:
      return stream_.below(size());
    case Routing::round_robin:
      return next_in_turn(false);
    case Routing::weighted_round_robin:
      return next_in_turn(true);
    case Routing::shortest_queue:
      return shortest_of(size());
    case Routing::shortest_of_sample:
      return shortest_of(std::min(visit_->sample, size()));
    case Routing::probabilities:
      break;
  }
  return lottery_.draw(stream_);
}

std::size_t Route::next_in_turn(bool weighted) {
  const std::size_t link = turn_;
  if (!weighted || ++sent_in_turn_ >= visit_->links[link].weight) {
    sent_in_turn_ = 0;
    turn_ = (turn_ + 1) % size();
  }
  return link;
}

// The links are looked at in random order, which also breaks ties at random.
std::size_t Route::shortest_of(std::size_t sample) {
  std::size_t best = 0;
  std::size_t fewest = unlimited;
  for (std::size_t i = 0; i < sample; ++i) {
    std::swap(shuffled_[i], shuffled_[i + stream_.below(size() - i)]);
    const std::size_t jobs = exits_[shuffled_[i]].element->occupancy();
    if (jobs < fewest) {
      fewest = jobs;
      best = shuffled_[i];
    }
  }
  return best;
}

}  // namespace simcheck::queueing::detail
