#pragma once

#include <array>
#include <vector>

#include <simcheck/core/systems/queueing/engine/element.hpp>
#include <simcheck/core/systems/queueing/statistics.hpp>

namespace simcheck::queueing::detail {

/// The running totals of one simulation at a bounded number of times, and what follows from them.
class Observations {
 public:
  /// Takes the first, at time 0. Both arguments must outlive it.
  Observations(const Simulation& simulation, const Options& options);

  /// At a time from the last event up to the next.
  void take(double time);

  /// Call after every event, if any busy period was asked for.
  void follow_busy_periods();

  /// Fills in the rows, the busy periods and the history, and warns of queues that grow.
  void estimate(Results& results) const;

 private:
  // clang-format off
  enum Total : std::uint8_t {
    jobs, busy, orbit, blocked, arrivals, completions, visits, response,
    dropped, balked, reneged, removed, hits, total_count
  };
  // clang-format on

  struct Track {
    const Element* element;
    std::size_t job_class;
    std::array<Series, total_count> totals;
  };

  struct BusyTrack {
    const BusyPeriod* period;
    std::optional<double> since;
    double length = 0;  // Of all that are over.
    double count = 0;
    Series lengths;
    Series counts;
  };

  [[nodiscard]] std::vector<double> averages(const Series& integral) const;
  [[nodiscard]] std::size_t warm_up() const;
  [[nodiscard]] Row row_of(const Track& track, const Window& window) const;
  [[nodiscard]] History history(std::size_t cut) const;
  [[nodiscard]] bool keeps_growing(const Track& track) const;

  const Simulation* simulation_;
  const Options* options_;
  std::size_t taken_ = 0;
  Series times_;
  std::vector<Track> tracks_;
  std::vector<BusyTrack> busy_tracks_;
};

}  // namespace simcheck::queueing::detail
