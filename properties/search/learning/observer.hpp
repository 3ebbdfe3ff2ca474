#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <simcheck/properties/search/learning/features.hpp>
#include <simcheck/properties/search/learning/observations.hpp>

namespace simcheck::detail::learning {

/// Watches the runs of one batch in a worker, and notes the cheapest prefix that reached each cell.
class Observer final : public model::StepObserver {
 public:
  Observer(StateReader read_state, const std::vector<CellRating>& ratings);

  /// A run has started. Returns for how many steps it should be observed.
  std::uint64_t begin(run::Run& run, const Route& route);
  void after_step(const Action& action) override;
  /// The run of that number is over, after that many steps. It need not have begun.
  void end(std::uint64_t number, std::uint64_t steps);

  Observations take() { return std::move(observations_); }

 private:
  /// What is known of a cell.
  struct Entry {
    std::uint32_t cost_to_beat = UINT32_MAX;
    std::uint32_t last_run = 0;  // The last observed run that reached it, from 1.
    std::uint32_t visit = 0;     // Its place in the observations, from 1.
  };

  /// The first step of this run that reached a cell, past its prefix.
  struct Arrival {
    Cell cell;
    std::uint64_t step;
    std::uint64_t cost;
  };

  void note_peaks();
  void add_visit(const Arrival& arrival, std::uint64_t number, std::uint64_t steps);

  FeatureReader features_;
  std::vector<Entry> cells_;
  Observations observations_;

  // The run in progress.
  std::uint32_t runs_ = 0;
  std::uint64_t repeated_steps_ = 0;
  run::Run* run_ = nullptr;
  std::uint64_t step_ = 0;
  std::uint64_t cost_ = 0;
  std::vector<Arrival> arrivals_;
  std::vector<Peak> peaks_;
};

}  // namespace simcheck::detail::learning
