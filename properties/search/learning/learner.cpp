#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/kernel/base/random.hpp>
#include <simcheck/properties/search/learning/learner.hpp>

namespace simcheck::detail::learning {
namespace {

/// Most bugs fall to this many purely random runs, and they give a first idea of what is rare.
constexpr std::uint64_t first_round_runs = 64;

/// Each round can add one rare event to a prefix, so rounds should be short. But workers wait for
/// one another at its end, so they grow with the campaign: there are 27 in 1,000 runs, and 140 in a
/// million.
std::uint64_t round_length(std::uint64_t runs_so_far) {
  return std::max<std::uint64_t>(32, runs_so_far / 16);
}

}  // namespace

Learner::Learner(std::uint64_t seed, bool enabled)
    : seed_(std::max<std::uint64_t>(base::combine(seed, Word("learning").key()), 1)),
      rounds_{enabled ? Round{first_round_runs, {seed_}} : Round{UINT64_MAX}} {}

const Learner::Round& Learner::round_of(std::uint64_t run) const {
  SIMCHECK_ASSERT(run < round_end());
  return *std::ranges::upper_bound(rounds_, run, {}, &Round::end);
}

void Learner::next_round(const std::vector<Observations>& seen) {
  learn_cells(seen);
  learn_peaks(seen);
  const std::uint64_t runs = round_length(round_end());
  ratings_.clear();
  if (is_resting()) {
    rounds_.push_back({round_end() + runs});
    return;
  }
  rounds_.push_back({round_end() + runs, {seed_, choose_prefixes(runs)}});
  for (const auto& [cell, known] : cells_) {
    if (known.prefix.steps == 0) continue;
    // A prefix may be a dead end, so one that has been tried gives way to others. After 64 tries,
    // even one of twice the length will do.
    const double wear = std::ceil(static_cast<double>(known.cost + 8) * known.tries / 64);
    ratings_.push_back({cell, known.cost + static_cast<std::uint64_t>(wear)});
  }
}

/// With thousands of cells and long runs, what is observed is too small a part of what matters: on
/// Raft, learning in every round cost 29% of the speed and found bugs no sooner. Such a model
/// learns in one round of eight, and its other rounds are purely random and unobserved.
bool Learner::is_resting() const {
  constexpr std::size_t many_cells = 1000;
  return summits_.empty() && cells_.size() > many_cells && long_runs_ > short_runs_ &&
         rounds_.size() % 8 != 0;
}

void Learner::learn_cells(const std::vector<Observations>& seen) {
  std::map<Cell, const Visit*> best;
  for (const Observations& observations : seen) {
    short_runs_ += observations.short_runs;
    long_runs_ += observations.long_runs;
    for (const Visit& visit : observations.visits) {
      Knowledge& known = cells_[visit.cell];
      known.runs += visit.runs;
      known.random_runs += visit.random_runs;
      if (visit.steps == 0) continue;
      const Visit*& rival = best[visit.cell];
      if (rival == nullptr || std::tie(visit.cost, visit.run) < std::tie(rival->cost, rival->run)) {
        rival = &visit;
      }
    }
  }
  for (const auto& [cell, visit] : best) {
    Knowledge& known = cells_[cell];
    known.prefix = prefix_of(visit->run, visit->steps);
    known.cost = visit->cost;
    known.tries = 0;
  }
}

void Learner::learn_peaks(const std::vector<Observations>& seen) {
  for (const Observations& observations : seen) {
    for (const Peak& peak : observations.peaks) {
      const auto [summit, is_first] = summits_.try_emplace(peak.name.key());
      if (is_first || peak.beats(summit->second.peak)) {
        summit->second = {peak, prefix_of(peak.run, peak.steps)};
      }
    }
  }
}

Prefix Learner::prefix_of(std::uint64_t run, std::uint64_t steps) const {
  return {round_of(run).router.route_of(run), steps};
}

/// A cell is promising if few runs have reached it, few have gone on from it, and its prefix is
/// short. Of the powers that were tried on the examples' planted bugs, these did best, though not
/// by much. Only the basic operations and the square root are used, which all machines round alike.
double Learner::promise_of(const Knowledge& cell) {
  if (cell.prefix.steps == 0) return 0;
  const double worn = std::sqrt(static_cast<double>(cell.random_runs + 1) * (cell.all_tries + 64));
  return 1 / (static_cast<double>(cell.runs + 2) * worn * static_cast<double>(cell.cost + 8));
}

std::vector<Prefix> Learner::choose_prefixes(std::uint64_t runs) {
  // Every batch carries the whole choice, so it is kept small.
  const std::uint64_t count = std::min<std::uint64_t>(runs, 256);
  // Each sort of feature gets an equal share, or one with thousands of cells would starve the rest.
  std::array<double, sort_count> promise_of_sort{};
  for (const auto& [cell, known] : cells_)
    promise_of_sort[cell / cells_of_a_sort] += promise_of(known);
  std::vector<Knowledge*> candidates;
  std::vector<double> sums;
  for (auto& [cell, known] : cells_) {
    const double promise = promise_of(known);
    if (promise == 0) continue;
    candidates.push_back(&known);
    sums.push_back((sums.empty() ? 0 : sums.back()) +
                   (promise / promise_of_sort[cell / cells_of_a_sort]));
  }

  std::vector<Prefix> prefixes;
  // What the model asks to have maximised gets half of the runs that go on from a prefix.
  while (!summits_.empty() && prefixes.size() < count / 2) {
    for (const auto& [name, summit] : summits_) prefixes.push_back(summit.prefix);
  }
  Random random(base::combine(seed_, round_end()));
  const double tries_each = static_cast<double>(runs) / 2 / static_cast<double>(count);
  while (!candidates.empty() && prefixes.size() < count) {
    const double point = sums.back() * static_cast<double>(random.below(1U << 30)) / (1U << 30);
    Knowledge& chosen = *candidates[std::ranges::lower_bound(sums, point) - sums.begin()];
    chosen.tries += tries_each;
    chosen.all_tries += tries_each;
    prefixes.push_back(chosen.prefix);
  }
  return prefixes;
}

}  // namespace simcheck::detail::learning
