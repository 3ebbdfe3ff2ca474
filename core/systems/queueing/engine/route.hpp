#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <simcheck/core/systems/queueing/engine/simulation.hpp>

namespace simcheck::queueing::detail {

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
  std::size_t shortest_of(std::size_t sample);

  std::vector<Exit> exits_;
  const Visit* visit_ = nullptr;
  Stream stream_;
  Lottery lottery_;
  std::size_t turn_ = 0;
  double sent_in_turn_ = 0;
  std::vector<std::size_t> shuffled_;
};

}  // namespace simcheck::queueing::detail
