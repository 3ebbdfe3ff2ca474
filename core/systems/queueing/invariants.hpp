#pragma once

#include <map>
#include <vector>

#include <simcheck/core/kernel/model/check.hpp>
#include <simcheck/core/systems/queueing/engine/station.hpp>

namespace simcheck::queueing::detail {

/// What must hold of any network at every event. It keeps its own books, from the jobs themselves
/// and from what it is told happens, and holds the elements' counters to them.
class Invariants {
 public:
  /// Of the properties, not all of which every network states.
  static std::vector<Word> names();

  /// As it happens.
  void notice(engine::Happening what, const engine::Element& where, const engine::Job* job,
              Check& check);

  /// After the start, and after every event.
  void check(const engine::Simulation& simulation, Check& check);

 private:
  /// A job's visit to a station, from its admission.
  struct Stay {
    std::size_t node = 0;
    std::uint64_t order = 0;
    double since = 0;
    bool started = false;
  };

  /// The jobs of one class that have to do with one node.
  struct JobCounts {
    std::size_t waiting = 0;
    std::size_t in_service = 0;
    std::size_t holding = 0;  // Finished here, and blocked.
    std::size_t outside = 0;  // Blocked or shut out on the way here.
    std::size_t blocked = 0;  // The former alone.
    std::size_t orbiting = 0;
    std::size_t shut_out = 0;  // The latter alone.
    std::size_t held_up = 0;   // Finished here, behind a job that is blocked.

    [[nodiscard]] std::size_t inside() const { return waiting + in_service + holding; }
  };

  void notice_start(const engine::Element& where, const engine::Job& job, Check& check);
  void notice_completion(const engine::Station& where, const engine::Job& job, Check& check);
  void check_population(const engine::Simulation& simulation, Check& check) const;
  static void check_station(const engine::Station& station, const std::vector<JobCounts>& classes,
                            Check& check);
  static void check_work(const engine::Station& station, const JobCounts& all, Check& check);
  void check_preemption(const engine::Simulation& simulation, Check& check) const;
  static void check_regions(const engine::Simulation& simulation, Check& check);

  std::map<std::uint64_t, Stay> stays_;  // By job.
  std::uint64_t admissions_ = 0;
  std::uint64_t latest_admitted_ = 0;  // In this event.
  std::uint64_t placed_ = 0;           // Whole jobs made at the start or by transitions.
  std::uint64_t lost_ = 0;             // Whole jobs that ended anywhere but at a sink.
  std::int64_t turned_to_tokens_ = 0;  // Closed jobs.
  bool started_ = false;
  double time_ = 0;
};

}  // namespace simcheck::queueing::detail
