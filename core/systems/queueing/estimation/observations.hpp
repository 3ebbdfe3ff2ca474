#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include <simcheck/core/systems/queueing/engine/element.hpp>
#include <simcheck/core/systems/queueing/estimation/statistics.hpp>

namespace simcheck::queueing::detail::estimation {

/// Why a run was too short, and how many times as long it should be.
struct Shortfall {
  /// Keeps the first reason that calls for a longer run, and the largest factor.
  void add(double needed, const std::string& why) {
    if (needed > 1 && reason.empty()) reason = why;
    factor = std::max(factor, needed);
  }

  /// The budget to try in place of one: with a margin, and rounded up to one significant digit.
  [[nodiscard]] std::uint64_t applied_to(std::uint64_t completions) const;

  std::string reason;
  double factor = 1;
};

/// The running totals of one simulation at a bounded number of times, and what follows from them.
class Observations {
 public:
  /// Takes the first, at time 0. Both arguments must outlive it.
  Observations(const engine::Simulation& simulation, const Options& options);

  /// How many a run should take, which is fewer in a network with very many rows.
  [[nodiscard]] std::uint64_t wanted() const;

  /// Makes room for a run of twice the length.
  void forget_every_other();

  /// At a time from the last event up to the next.
  void take(double time);

  /// Call after every event, if any busy period was asked for.
  void follow_busy_periods();

  /// Fills in the estimates and the history, and says if queues grow or the run was too short.
  void estimate(Results& results) const;

 private:
  // clang-format off
  enum Total : std::uint8_t {
    jobs, busy, orbit, outside, blocked, arrivals, completions, visits, response,
    dropped, balked, reneged, removed, hits, total_count
  };
  // clang-format on

  struct Track {
    const engine::Element* element;
    std::size_t job_class;  // Unused in the track of a whole node.
    std::array<Series, total_count> totals;
  };

  struct NodeTracks {
    std::vector<Track> classes;
    Track sum;  // It is kept only if there are several classes.

    [[nodiscard]] const Track& whole() const { return classes.size() == 1 ? classes[0] : sum; }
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
  [[nodiscard]] std::vector<double> jobs_over_time(const Track& track) const;
  [[nodiscard]] std::size_t warm_up() const;
  void add_rows(const NodeTracks& node, const Window& window, Results& results) const;
  [[nodiscard]] Shortfall shortfall(const Window& window) const;
  [[nodiscard]] Row row_of(const Track& track, const Window& window) const;
  [[nodiscard]] History history(std::size_t cut) const;
  [[nodiscard]] bool keeps_growing(const Track& track) const;

  const engine::Simulation* simulation_;
  const Options* options_;
  std::size_t taken_ = 0;
  Series times_;
  std::vector<NodeTracks> nodes_;
  std::size_t rows_ = 0;
  Series all_jobs_;   // The integral of the jobs and tokens in the network.
  Series open_jobs_;  // The same for the jobs of open classes.
  Series entries_;    // The jobs that sources have sent.
  std::vector<BusyTrack> busy_tracks_;
};

}  // namespace simcheck::queueing::detail::estimation
