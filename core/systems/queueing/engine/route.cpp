#include <algorithm>
#include <numeric>
#include <utility>

#include <simcheck/core/systems/queueing/engine/element.hpp>
#include <simcheck/core/systems/queueing/engine/route.hpp>

namespace simcheck::queueing::detail::engine {

Route::Route(const Simulation& simulation, std::size_t node, std::size_t job_class)
    : visit_(&simulation.layout().nodes()[node].visits[job_class]),
      stream_(simulation.stream(node, job_class, Purpose::routing)),
      job_class_(job_class) {
  const bool interleaves =
      simulation.layout().follows_jmt() && visit_->routing == Routing::weighted_round_robin;
  for (const Link& link : visit_->links) {
    shuffled_.push_back(exits_.size());
    exits_.push_back({&simulation.element(link.node), static_cast<std::uint16_t>(link.job_class)});
    weights_.add(link.weight);
    if (!interleaves) continue;
    const auto weight = static_cast<std::uint64_t>(std::min(link.weight, 0x1p53));
    weight_step_ = std::gcd(weight_step_, weight);
    most_weight_ = std::max(most_weight_, weight);
  }
}

// The links are looked at in random order, which also breaks ties at random.
template <class Cost>
std::size_t Route::cheapest_of(std::size_t sample, const Cost& cost) {
  std::size_t best = 0;
  for (std::size_t i = 0; i < sample; ++i) {
    std::swap(shuffled_[i], shuffled_[i + stream_.below(size() - i)]);
    if (i == 0 || cost(*exits_[shuffled_[i]].element) < cost(*exits_[best].element)) {
      best = shuffled_[i];
    }
  }
  return best;
}

std::size_t Route::pick() {
  const auto jobs = [](const Element& to) { return to.jobs_for_routing(); };
  const auto empty_first = [](const Element& to, double time, std::uint64_t visits) {
    return std::pair(to.jobs_for_routing() > 0,
                     visits > 0 && is_station(to.node()) ? time / static_cast<double>(visits) : 0);
  };
  switch (visit_->routing) {
    case Routing::random:
      return stream_.below(size());
    case Routing::round_robin:
      return next_in_turn(false);
    case Routing::weighted_round_robin:
      return weight_step_ > 0 ? next_interleaved() : next_in_turn(true);
    case Routing::shortest_queue:
      return cheapest_of(size(), jobs);
    case Routing::shortest_of_sample:
      return cheapest_of(std::min(visit_->sample, size()), jobs);
    case Routing::shortest_response_time:
      return cheapest_of(size(), [&](const Element& to) {
        return empty_first(to, to.meter(job_class_).response, to.meter(job_class_).visits);
      });
    case Routing::fastest_service:
      return cheapest_of(size(), [&](const Element& to) {
        const Meter& meter = to.meter(job_class_);
        return empty_first(to, meter.busy.area(to.now()), meter.completions);
      });
    case Routing::probabilities:
      break;
  }
  return weights_.draw(stream_);
}

std::size_t Route::next_in_turn(bool weighted) {
  const std::size_t link = turn_;
  if (!weighted || ++sent_in_turn_ >= visit_->links[link].weight) {
    sent_in_turn_ = 0;
    turn_ = (turn_ + 1) % size();
  }
  return link;
}

// Each round goes through the links that have at least some weight, which falls from round to
// round. Weights of 4 and 2 give the first link, the first, the second, and so on again.
std::size_t Route::next_interleaved() {
  while (true) {
    if (turn_ == 0) {
      const bool starts_over = least_weight_in_round_ <= weight_step_;
      least_weight_in_round_ = starts_over ? most_weight_ : least_weight_in_round_ - weight_step_;
    }
    const std::size_t link = std::exchange(turn_, (turn_ + 1) % size());
    if (visit_->links[link].weight >= static_cast<double>(least_weight_in_round_)) return link;
  }
}

}  // namespace simcheck::queueing::detail::engine
