#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include <simcheck/core/systems/queueing/network/counts.hpp>
#include <simcheck/core/systems/queueing/network/network.hpp>

namespace simcheck::queueing {

enum class Metric : std::uint8_t {
  queue_length,
  utilisation,
  response_time,  // Of a visit; at a sink, of the whole way through the network.
  throughput,
  arrival_rate,
  drop_rate,
  balk_rate,
  renege_rate,
  removal_rate,
  orbit,
  blocked,  // The share of the servers that finished jobs hold.
  hit_ratio,
};

/// Either number is NaN if the run does not give it.
struct Estimate {
  double mean = std::numeric_limits<double>::quiet_NaN();
  double half_width = std::numeric_limits<double>::quiet_NaN();
};

/// One of the 100 equal parts of a transient run.
struct Interval {
  Estimate queue_length;
  Estimate utilisation;
  Estimate throughput;
};

/// One class at one node.
struct Row {
  static constexpr std::size_t metric_count = static_cast<std::size_t>(Metric::hit_ratio) + 1;

  Estimate& operator[](Metric metric) { return metrics[static_cast<std::size_t>(metric)]; }
  const Estimate& operator[](Metric metric) const {
    return metrics[static_cast<std::size_t>(metric)];
  }

  std::string node;
  std::string job_class;
  NodeKind kind = NodeKind::queue;
  std::array<Estimate, metric_count> metrics;
  Counts counts;              // Summed over the replications.
  std::uint64_t present = 0;  // At the end, likewise.
  std::vector<Interval> intervals;
};

/// The course of the first replication, in at most about 2,000 steps, for plots.
struct History {
  struct Curve {
    std::string node;
    std::vector<double> queue_length;  // Of all classes, averaged between two times.
  };

  std::vector<double> times;  // From 0; one more than each curve has values.
  std::vector<Curve> curves;
  double warm_up = 0;  // The time up to which the estimates ignore it.
};

/// Why a run ended, from the most to the least welcome.
enum class Ending : std::uint8_t {
  finished,
  exhausted,  // The sources stopped, and the last job left.
  stalled,    // Events went on, but without completions.
  job_limit,
  deadlock,
};

struct Results {
  /// Throws std::out_of_range if the class never gets there.
  [[nodiscard]] const Row& row(std::string_view node, std::string_view job_class) const;

  Ending ending = Ending::finished;  // The worst of any replication.
  std::size_t replications = 1;

  // Summed over the replications.
  std::uint64_t completions = 0;
  std::uint64_t events = 0;
  double time = 0;

  std::vector<Row> rows;
  std::vector<Estimate> busy_periods;  // In the order asked for.
  History history;
  std::vector<std::string> warnings;
  std::vector<std::string> deadlock;  // Who waits for whom.

  /// All classes together, for each node that has rows. Their `job_class` is empty.
  std::vector<Row> totals;

  /// Why the run was too short for its intervals to be trusted, or for the precision asked for, and
  /// a budget to try. They are empty and 0 if it was long enough; otherwise a warning gives both.
  std::string shortfall;
  std::uint64_t suggested_completions = 0;
};

}  // namespace simcheck::queueing
