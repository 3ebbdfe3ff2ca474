#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include <simcheck/core/systems/queueing/engine/element.hpp>

namespace simcheck::queueing::detail {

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
  struct Tally {
    const Region* region = nullptr;
    std::vector<std::size_t> jobs;  // By class.
    std::size_t total = 0;
    std::deque<Job*> line;

    [[nodiscard]] bool has_room(std::size_t job_class) const;
  };

  void recount(Job& job, std::uint64_t regions, std::uint16_t job_class);

  Simulation* simulation_;
  std::vector<Tally> tallies_;
};

}  // namespace simcheck::queueing::detail
