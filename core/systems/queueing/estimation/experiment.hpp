#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <simcheck/core/systems/queueing/estimation/statistics.hpp>
#include <simcheck/core/systems/queueing/network/layout.hpp>

// `simulate` in parts, so that replications can be shared out among machines.
//
// An `Experiment` is a valid network with its options. Each replication runs a simulation, and
// `Observations` notes its running totals at even steps of the budget. Every estimate is the growth
// of one total over that of another after the warm-up, with an interval from batch means
// (statistics.hpp). A `Merger` takes the replications in order, and adds the warnings about the
// whole experiment.
namespace simcheck::queueing::detail::estimation {

inline constexpr std::size_t transient_intervals = 100;

/// A network and options, both found to be valid.
class Experiment {
 public:
  Experiment(Network network, Options options);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const Options& options() const { return options_; }

  /// Depends on nothing but the seed and the index. `advanced` is told each share of it that is
  /// done, and ends it early by returning false.
  Results replicate(std::size_t index, const std::function<bool(double)>& advanced = {}) const;

  /// Runs those from `first` up to `last` on the options' threads, and hands them over in order.
  void replicate(std::size_t first, std::size_t last,
                 const std::function<void(Results)>& take) const;

 private:
  Layout layout_;
  Options options_;
};

/// Combines replications, in memory that does not grow with their number.
class Merger {
 public:
  explicit Merger(const Experiment& experiment) : experiment_(&experiment) {}

  /// In order of index, so that rounding is the same however they were shared out.
  void add(Results replication);
  Results finish();

 private:
  const Experiment* experiment_;
  std::size_t added_ = 0;
  std::size_t too_short_ = 0;  // Of those.
  Results merged_;
  std::vector<Sample> samples_;  // One for each estimate.
};

/// A replication's results as bytes, exactly, for the same program on another machine.
std::string pack(Results results);

/// Takes what `pack` made off the front.
Results unpack(std::string_view& bytes);

}  // namespace simcheck::queueing::detail::estimation
