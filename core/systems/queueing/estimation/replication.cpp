#include <bit>
#include <cmath>

#include <simcheck/core/systems/queueing/engine/deadlock.hpp>
#include <simcheck/core/systems/queueing/estimation/experiment.hpp>
#include <simcheck/core/systems/queueing/estimation/log_writer.hpp>
#include <simcheck/core/systems/queueing/estimation/observations.hpp>
#include <simcheck/core/systems/queueing/network/refuse.hpp>

namespace simcheck::queueing::detail::estimation {
namespace {

constexpr std::uint64_t least_budget = 1000;  // Of one among several replications.
constexpr std::uint64_t events_between_polls = 1 << 16;
constexpr std::uint64_t max_events_without_progress = 30'000'000;

/// The estimate whose interval is widest beside its mean.
struct WidestInterval {
  explicit WidestInterval(const Results& results) {
    using enum Metric;
    for (const Row& candidate : results.rows) {
      for (const Metric metric : {queue_length, utilisation, response_time, throughput}) {
        const auto [mean, half_width] = candidate[metric];
        const double width = std::isnan(half_width) ? 1 : half_width / mean;
        if (!(mean > 0) || width <= relative_width) continue;
        relative_width = width;
        row = &candidate;
      }
    }
  }

  double relative_width = 0;
  const Row* row = nullptr;
};

class Replication {
 public:
  Replication(const Layout& layout, const Options& options, engine::Simulation::Settings settings,
              const std::function<bool(double)>& advanced)
      : options_(options),
        advanced_(advanced),
        simulation_(layout, std::move(settings)),
        observations_(simulation_, options) {}

  Results run() {
    simulation_.start();
    observations_.follow_busy_periods();
    if (options_.horizon) {
      run_to(*options_.horizon);
    } else {
      const std::uint64_t shares = options_.replications;
      budget_ = shares == 1 ? options_.completions
                            : std::max(least_budget, ((options_.completions - 1) / shares) + 1);
      if (options_.precision) budget_ = std::min(budget_, options_.max_completions);
      while (spend_budget() && wants_more()) double_budget();
    }
    results_.completions = simulation_.completions();
    diagnose();
    observations_.estimate(results_);
    if (options_.precision && results_.ending == Ending::finished) judge_precision(results_);
    if (advanced_) advanced_(1 - done_);
    return std::move(results_);
  }

 private:
  /// Returns false if the run had to stop first.
  bool spend_budget() {
    const std::uint64_t stride = std::max<std::uint64_t>(1, budget_ / observations_.wanted());
    bool going = true;
    while (going && simulation_.completions() < budget_) {
      const std::uint64_t goal = std::min(budget_, simulation_.completions() + stride);
      while (going && simulation_.completions() < goal) going = simulation_.can_step() && step();
      observations_.take(simulation_.now());
    }
    results_.time = simulation_.now();
    if (simulation_.completions() >= budget_ && results_.time == 0) {
      refuse("all {} completions took place at time 0, so there is nothing to average", budget_);
    }
    return going;
  }

  [[nodiscard]] bool wants_more() const {
    if (!options_.precision || budget_ >= options_.max_completions) return false;
    Results so_far{.completions = simulation_.completions()};
    observations_.estimate(so_far);
    judge_precision(so_far);
    return !so_far.shortfall.empty();
  }

  void double_budget() {
    const std::uint64_t longer = budget_ + std::min(budget_, options_.max_completions - budget_);
    if (longer >= 2 * observations_.wanted() && 2 * longer > 3 * budget_)
      observations_.forget_every_other();
    budget_ = longer;
  }

  void judge_precision(Results& results) const {
    const WidestInterval widest(results);
    const double ratio = widest.relative_width / options_.precision.value_or(1);
    if (ratio <= 1 || !results.shortfall.empty()) return;
    results.shortfall = fmt::format("an interval of class {} at {} is still ±{:.2g}% of its mean",
                                    excerpt(widest.row->job_class), excerpt(widest.row->node),
                                    100 * widest.relative_width);
    results.suggested_completions =
        Shortfall{.factor = ratio * ratio}.applied_to(results.completions);
  }

  void run_to(double horizon) {
    // An event on a slot boundary must not miss the interval that ends there by a rounding error.
    const double slack = 1e-9 * options_.slot.value_or(0);
    bool going = !simulation_.overfull();
    for (std::size_t i = 1; going && i <= transient_intervals; ++i) {
      const double end = i == transient_intervals
                             ? horizon
                             : horizon * static_cast<double>(i) / transient_intervals;
      while (going && simulation_.calendar().next_time() <= end + slack)
        going = step() && !simulation_.overfull();
      results_.time = going ? end : simulation_.now();
      observations_.take(results_.time);
    }
  }

  /// Returns false if the run must stop.
  bool step() {
    simulation_.step();
    if (!options_.busy_periods.empty()) observations_.follow_busy_periods();
    return ++results_.events % events_between_polls != 0 || poll();
  }

  bool poll() {
    const double done = options_.horizon ? simulation_.now() / *options_.horizon
                                         : static_cast<double>(simulation_.completions()) /
                                               static_cast<double>(budget_);
    if (done > done_) last_progress_ = results_.events;
    if (advanced_ && !advanced_(done - done_)) return false;
    done_ = done;
    if (results_.events - last_progress_ > max_events_without_progress) {
      results_.ending = Ending::stalled;
      return false;
    }
    // Looking takes time in the number of jobs, so it is done each time that the run has doubled.
    if (options_.horizon || !std::has_single_bit(results_.events)) return true;
    return engine::find_deadlock(simulation_).empty();
  }

  void diagnose() {
    // A transient run may well end in a dead marking, as a model of reliability does.
    const auto is_here = [](const engine::Job& job) { return job.state != engine::JobState::gone; };
    const bool may_be_stuck = !options_.horizon || std::ranges::any_of(simulation_.jobs(), is_here);
    if (may_be_stuck && !simulation_.overfull())
      results_.deadlock = engine::find_deadlock(simulation_);
    if (!results_.deadlock.empty()) {
      results_.ending = Ending::deadlock;
    } else if (simulation_.overfull()) {
      results_.ending = Ending::job_limit;
      results_.warnings.push_back(
          fmt::format("the run stopped at the limit of {} jobs: the network is probably unstable",
                      options_.max_jobs));
    } else if (results_.ending == Ending::stalled) {
      results_.warnings.push_back(fmt::format(
          "the run stopped after {} events in a row without {}", max_events_without_progress,
          options_.horizon ? "any time passing" : "a completion"));
    } else if (simulation_.completions() < budget_) {
      results_.ending = Ending::exhausted;
      results_.warnings.emplace_back(
          "the arrivals ended before the budget of completions was spent");
    }
  }

  const Options& options_;
  const std::function<bool(double)>& advanced_;
  engine::Simulation simulation_;
  Observations observations_;
  Results results_;
  std::uint64_t budget_ = 0;
  double done_ = 0;
  std::uint64_t last_progress_ = 0;
};

}  // namespace

Results Experiment::replicate(std::size_t index,
                              const std::function<bool(double)>& advanced) const {
  engine::Simulation::Settings settings{.seed = options_.seed,
                                        .replication = index,
                                        .slot = options_.slot.value_or(0),
                                        .max_jobs = options_.max_jobs};
  std::optional<LogWriter> logs;
  if (!options_.log_folder.empty()) {
    const std::string suffix = options_.replications > 1 ? fmt::format("-{}", index + 1) : "";
    settings.observer = &logs.emplace(layout_, options_.log_folder, suffix);
  }
  Results results = Replication(layout_, options_, std::move(settings), advanced).run();
  if (logs) logs->finish();
  if (index > 0) results.history = {};
  return results;
}

}  // namespace simcheck::queueing::detail::estimation
