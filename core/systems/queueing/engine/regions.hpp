#pragma once

#include <cstdint>
#include <list>
#include <vector>

#include <simcheck/core/systems/queueing/engine/element.hpp>

namespace simcheck::queueing::detail::engine {

/// The finite capacity regions of a network.
class Regions final : public Part {
 public:
  explicit Regions(Simulation& simulation);

  /// Counts the job in the regions that hold `target`, and returns true. Or else drops it, or keeps
  /// it waiting until `target.readmit`.
  bool admit(Job& job, Element& target);

  void leave(Job& job, std::uint64_t kept);

  void settle() override;

  /// The first region that has no room for the job at `target`, or null.
  [[nodiscard]] const Region* obstacle(const Job& job, const Element& target) const;

 private:
  struct Occupancy {
    const Region* region = nullptr;
    std::vector<std::size_t> jobs;  // By class.
    std::size_t total = 0;
    std::size_t waiting = 0;
    std::vector<std::list<Job*>>
        lines;                   // One for all, or under JMT's conventions one for each class.
    std::size_t departures = 0;  // Since the regions last settled.

    [[nodiscard]] bool has_room(std::size_t job_class) const;
  };

  /// The line whose first job enters next, or null if none may.
  std::list<Job*>* next_line(Occupancy& occupancy) const;
  const Region* make_way_for_waiting(const Job& job, const Element& target);
  void recount(Job& job, std::uint64_t regions, std::uint16_t job_class);

  Simulation* simulation_;
  std::vector<Occupancy> occupancies_;
  const Job* admitted_ = nullptr;  // From a line, just now.
};

}  // namespace simcheck::queueing::detail::engine
