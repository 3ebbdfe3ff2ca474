#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/core/systems/queueing/results.hpp>

// Estimates the means of a queueing network by simulation.
//
// A `Network` (network/) is plain data, built in C++ or read from a file of LINE or JMT (formats/).
// `simulate` checks it and runs one or more replications. Each is a `Simulation` (engine/) whose
// running totals are observed about a thousand times. The estimators (estimation/) cut off the
// warm-up, form batch means, judge whether the run was long enough, and merge the replications into
// `Results`. model.hpp offers the same engine as a model, whose every event is checked.
namespace simcheck::queueing {

enum class Batching : std::uint8_t { overlapping, plain };

/// From the number of jobs at some nodes rising to `order` until it next falls below that.
struct BusyPeriod {
  std::vector<std::size_t> nodes;
  std::optional<std::size_t> job_class;
  std::size_t order = 1;
};

struct Options {
  std::uint64_t seed = 0;
  std::uint64_t completions = 200'000;  // Shared out among the replications, at least 1,000 each.
  std::optional<double> horizon;        // Makes the run transient: to this time, with no warm-up.
  std::optional<double> slot;           // Makes it slotted.
  std::size_t replications = 1;
  unsigned threads = 0;  // 0 for all cores. The results do not depend on it.
  double confidence = 0.95;
  Batching batching = Batching::overlapping;
  std::size_t max_jobs = 1'000'000;  // Jobs and tokens at once, past which the run stops.
  std::vector<BusyPeriod> busy_periods;
  std::string log_folder;  // Where loggers create their files. Empty for no logs.

  /// Is told now and then what share of the work is done, by one thread at a time.
  std::function<void(double)> progress;

  /// Doubles the budget of a single run until it is long enough, and the half-width of each queue
  /// length, utilisation, response time and throughput is at most this share of its mean.
  std::optional<double> precision;
  std::uint64_t max_completions = 100'000'000;  // At which such a run gives up.
};

/// Throws InputError if the network or the options are wrong, which may show only during the run.
Results simulate(Network network, const Options& options = {});

}  // namespace simcheck::queueing
