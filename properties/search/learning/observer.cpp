#include <algorithm>
#include <bit>
#include <utility>

#include <simcheck/core/kernel/base/harness_scope.hpp>
#include <simcheck/properties/search/learning/observer.hpp>
#include <simcheck/properties/search/learning/tune.hpp>

namespace simcheck::detail::learning {
namespace {

/// Four times the binary logarithm, rounded down, in integers so that all machines agree.
std::int32_t quarter_bits(std::uint64_t number) {
  number = std::min<std::uint64_t>(number, UINT16_MAX);
  return static_cast<std::int32_t>(std::bit_width(number * number * number * number));
}

}  // namespace

Observer::Observer(StateReader read_state, const std::vector<CellRating>& ratings)
    : features_(read_state), cells_(cell_count) {
  for (const CellRating& rating : ratings) {
    cells_[rating.cell] = {
        .score_to_beat = rating.score_to_beat, .surprise = rating.surprise, .rated = true};
    greatest_surprise_ = std::max(greatest_surprise_, rating.surprise);
  }
}

std::uint64_t Observer::begin(run::Run& run, const Route& route) {
  ++runs_;
  repeated_steps_ = route.repeated_steps();
  is_random_ = route.is_random();
  run_ = &run;
  step_ = 0;
  rarity_ = 0;
  features_.begin(run);
  return std::min(route.last_step, repeated_steps_ + std::uint64_t(TUNE(window, 100)));
}

void Observer::after_step(const Action& action) {
  const base::HarnessScope scope;
  ++step_;
  const std::size_t earlier_arrivals = arrivals_.size();
  std::int32_t surprise = 0;
  for (const std::uint64_t feature : features_.after_step(action)) {
    const auto cell = static_cast<Cell>(base::scramble(feature));
    Entry& entry = cells_[cell];
    if (std::exchange(entry.last_run, runs_) == runs_) continue;
    surprise = std::max<std::int32_t>(surprise, entry.rated ? entry.surprise : greatest_surprise_);
    if (step_ > repeated_steps_) arrivals_.push_back({cell, step_, 0});
  }
  // One odd event shows in several features, so only the rarest of a step counts.
  rarity_ += std::max(0, surprise - int(TUNE(common, 4))) * int(TUNE(rare, 1));
  if (action.fault) rarity_ -= int(TUNE(faultcost, 0));
  const std::int32_t score =
      rarity_ - (quarter_bits(step_ + 8) * int(TUNE(len, 4))) - int(TUNE(lin, 0) * double(step_));
  for (std::size_t i = earlier_arrivals; i < arrivals_.size(); ++i) arrivals_[i].score = score;
  note_objectives();
}

void Observer::note_objectives() {
  std::size_t index = 0;
  for (const auto& [name, value] : run_->judgement().scores) {
    const Peak now{name, value, 0, step_};
    if (index == peaks_.size()) peaks_.push_back(now);
    if (now.beats(peaks_[index])) peaks_[index] = now;
    ++index;
  }
}

void Observer::end(std::uint64_t number, std::uint64_t steps) {
  observations_.random_runs += is_random_ ? 1 : 0;
  for (const Arrival& arrival : arrivals_) {
    Entry& entry = cells_[arrival.cell];
    if (entry.visit == 0) {
      observations_.visits.push_back({arrival.cell});
      entry.visit = static_cast<std::uint32_t>(observations_.visits.size());
    }
    Visit& visit = observations_.visits[entry.visit - 1];
    ++visit.runs;
    visit.random_runs += is_random_ ? 1 : 0;
    // Nothing can go on from a run's last step.
    if (arrival.step < steps && arrival.score > std::max(visit.score, entry.score_to_beat)) {
      visit.score = arrival.score;
      visit.run = number;
      visit.steps = arrival.step;
    }
  }
  for (Peak& peak : peaks_) {
    peak.run = number;
    if (peak.steps == steps) continue;
    const auto best = std::ranges::find(observations_.peaks, peak.name, &Peak::name);
    if (best == observations_.peaks.end()) {
      observations_.peaks.push_back(peak);
    } else if (peak.beats(*best)) {
      *best = peak;
    }
  }
  arrivals_.clear();
  peaks_.clear();
  is_random_ = false;
}

}  // namespace simcheck::detail::learning
