#include <algorithm>
#include <utility>

#include <simcheck/core/kernel/base/harness_scope.hpp>
#include <simcheck/properties/search/learning/observer.hpp>

namespace simcheck::detail::learning {

Observer::Observer(StateReader read_state, const std::vector<CellRating>& ratings)
    : features_(read_state), cells_(cell_count) {
  for (const CellRating& rating : ratings) {
    cells_[rating.cell].cost_to_beat =
        static_cast<std::uint32_t>(std::min<std::uint64_t>(rating.cost_to_beat, UINT32_MAX));
  }
}

std::uint64_t Observer::begin(run::Run& run, const Route& route) {
  ++runs_;
  repeated_steps_ = route.repeated_steps();
  run_ = &run;
  step_ = 0;
  cost_ = 0;
  features_.begin(run);
  // Long prefixes did no good in trials, since they have spent the run's faults and time. A window
  // of 50 steps did about as well as this one.
  constexpr std::uint64_t window = 100;
  return std::min(route.last_step, repeated_steps_ + window);
}

void Observer::after_step(const Action& action) {
  const base::HarnessScope scope;
  ++step_;
  // A fault that a prefix has spent is one that its continuations lack. The figure is a judgement.
  constexpr std::uint64_t cost_of_fault = 3;
  cost_ += action.fault ? cost_of_fault : 1;
  for (const Cell cell : features_.after_step(action)) {
    const bool is_first = std::exchange(cells_[cell].last_run, runs_) != runs_;
    if (is_first && step_ > repeated_steps_) arrivals_.push_back({cell, step_, cost_});
  }
  note_peaks();
}

void Observer::note_peaks() {
  std::size_t index = 0;
  for (const auto& [name, value] : run_->judgement().scores) {
    const Peak now{.name = name, .value = value, .steps = step_};
    if (index == peaks_.size()) peaks_.push_back(now);
    if (now.beats(peaks_[index])) peaks_[index] = now;
    ++index;
  }
}

void Observer::add_visit(const Arrival& arrival, std::uint64_t number, std::uint64_t steps) {
  Entry& entry = cells_[arrival.cell];
  if (entry.visit == 0) {
    observations_.visits.push_back({arrival.cell});
    entry.visit = static_cast<std::uint32_t>(observations_.visits.size());
  }
  Visit& visit = observations_.visits[entry.visit - 1];
  ++visit.runs;
  visit.random_runs += repeated_steps_ == 0 ? 1 : 0;
  // Nothing can go on from a run's last step.
  if (arrival.step < steps && arrival.cost < entry.cost_to_beat) {
    entry.cost_to_beat = static_cast<std::uint32_t>(arrival.cost);
    visit.run = number;
    visit.steps = arrival.step;
    visit.cost = arrival.cost;
  }
}

void Observer::end(std::uint64_t number, std::uint64_t steps) {
  if (step_ > 0 && repeated_steps_ == 0) {
    ++(steps > step_ + 1 ? observations_.long_runs : observations_.short_runs);
  }
  step_ = 0;
  for (const Arrival& arrival : arrivals_) add_visit(arrival, number, steps);
  for (Peak& peak : peaks_) {
    if (peak.steps == steps) continue;
    peak.run = number;
    const auto best = std::ranges::find(observations_.peaks, peak.name, &Peak::name);
    if (best == observations_.peaks.end()) {
      observations_.peaks.push_back(peak);
    } else if (peak.beats(*best)) {
      *best = peak;
    }
  }
  arrivals_.clear();
  peaks_.clear();
}

}  // namespace simcheck::detail::learning
