#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <simcheck/core/systems/queueing/engine/simulation.hpp>

namespace simcheck::queueing::detail::engine {

/// The ways out of one node for one class, in the order of its links, and the strategy among them.
class Route {
 public:
  struct Exit {
    Element* element;
    std::uint16_t job_class;
  };

  Route() = default;
  Route(const Simulation& simulation, std::size_t node, std::size_t job_class);

  [[nodiscard]] std::size_t size() const { return exits_.size(); }
  const Exit& operator[](std::size_t link) const { return exits_[link]; }

  std::size_t pick();

 private:
  std::size_t next_in_turn(bool weighted);
  std::size_t next_interleaved();

  /// The link with the least `cost(element)`, among so many that are picked at random.
  template <class Cost>
  std::size_t cheapest_of(std::size_t sample, const Cost& cost);

  std::vector<Exit> exits_;
  const Visit* visit_ = nullptr;
  Stream stream_;
  WeightedChoice weights_;
  std::size_t turn_ = 0;
  double sent_in_turn_ = 0;
  std::vector<std::size_t> shuffled_;
  std::size_t job_class_ = 0;

  // Of JMT's weighted round robin. The step is 0 under other conventions.
  std::uint64_t weight_step_ = 0;
  std::uint64_t most_weight_ = 0;
  std::uint64_t least_weight_in_round_ = 0;
};

}  // namespace simcheck::queueing::detail::engine
