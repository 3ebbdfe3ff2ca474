#include <atomic>
#include <condition_variable>
#include <mutex>
#include <stdexcept>

#include <simcheck/core/kernel/base/thread_pool.hpp>
#include <simcheck/core/systems/queueing/engine/elements.hpp>
#include <simcheck/core/systems/queueing/estimation/experiment.hpp>
#include <simcheck/core/systems/queueing/estimation/load.hpp>
#include <simcheck/core/systems/queueing/network/refuse.hpp>

namespace simcheck::queueing {
namespace detail::estimation {
namespace {

void check_options(const Options& options, const Layout& layout) {
  if (options.completions == 0) refuse("the budget must be at least 1 completion");
  if (options.replications == 0 || options.replications > engine::max_replications) {
    refuse("there may be from 1 to {} replications, not {}", engine::max_replications,
           options.replications);
  }
  if (std::isnan(options.confidence) || options.confidence <= 0 || options.confidence > 0.999999) {
    refuse("the confidence must be above 0 and at most 0.999999, not {}", options.confidence);
  }
  if (options.max_jobs > max_count) refuse("the limit of jobs may be at most {}", max_count);
  if (options.precision) {
    require_positive("the precision", *options.precision);
    if (options.horizon || options.replications > 1 || options.max_completions == 0) {
      refuse("a precision needs a single run with a budget, and no horizon");
    }
  }
  if (options.horizon) require_positive("the horizon", *options.horizon);
  if (options.slot) require_positive("the slot", *options.slot);
  for (const BusyPeriod& period : options.busy_periods) {
    const auto exists = [&](std::size_t node) { return node < layout.nodes().size(); };
    if (period.order == 0 || period.job_class.value_or(0) >= layout.classes().size() ||
        !std::ranges::all_of(period.nodes, exists)) {
      refuse("a busy period needs an order of at least 1, and nodes and a class that exist");
    }
  }
}

bool has_kind(const Layout& layout, NodeKind kind) {
  return std::ranges::count(layout.nodes(), kind, &Node::kind) > 0;
}

template <class Visitor>
void for_each_estimate(Results& results, const Visitor& visit) {
  for (Estimate& estimate : results.busy_periods) visit(estimate);
  for (std::vector<Row>* rows : {&results.rows, &results.totals}) {
    for (Row& row : *rows) {
      for (Estimate& estimate : row.metrics) visit(estimate);
      for (Interval& interval : row.intervals) {
        for (Estimate* estimate :
             {&interval.queue_length, &interval.utilisation, &interval.throughput})
          visit(*estimate);
      }
    }
  }
}

/// Hands out replications to threads, and takes them back in order. Of several errors it keeps that
/// of the lowest index, as one thread would.
class ReplicationQueue {
 public:
  ReplicationQueue(const Experiment& experiment, std::size_t first, std::size_t last,
                   const std::function<void(Results)>& take)
      : experiment_(experiment),
        take_(take),
        next_(first),
        turn_(first),
        last_(last),
        done_(static_cast<double>(first)) {}

  void work() {
    for (std::size_t index = next_++; index < last_; index = next_++) {
      try {
        Results results =
            experiment_.replicate(index, [this](double share) { return report(share); });
        in_turn(index, [&] { take_(std::move(results)); });
      } catch (...) {
        in_turn(index, [this] { error_ = std::current_exception(); });
      }
    }
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  bool report(double share) {
    const std::lock_guard lock(mutex_);
    done_ += share;
    const Options& options = experiment_.options();
    if (options.progress) options.progress(done_ / static_cast<double>(options.replications));
    return !error_;
  }

  void in_turn(std::size_t index, const std::function<void()>& act) {
    std::unique_lock lock(mutex_);
    turned_.wait(lock, [&] { return turn_ == index; });
    if (!error_) act();
    if (error_) next_ = last_;
    ++turn_;
    turned_.notify_all();
  }

  const Experiment& experiment_;
  const std::function<void(Results)>& take_;
  std::atomic<std::size_t> next_;
  std::mutex mutex_;
  std::condition_variable turned_;
  std::size_t turn_;
  std::size_t last_;
  double done_;
  std::exception_ptr error_;
};

}  // namespace

Experiment::Experiment(Network network, Options options)
    : layout_(std::move(network)), options_(std::move(options)) {
  validate(layout_);
  check_options(options_, layout_);
  if (options_.slot) validate_slotted(layout_);
  const bool can_complete = engine::has_timed_service(layout_) ||
                            has_kind(layout_, NodeKind::cache) ||
                            has_kind(layout_, NodeKind::transition);
  if (!can_complete && !options_.horizon) {
    refuse("the network has no station, cache or transition to spend a budget of completions");
  }
}

void Experiment::replicate(std::size_t first, std::size_t last,
                           const std::function<void(Results)>& take) const {
  if (first == last) return;
  ReplicationQueue queue(*this, first, last, take);
  const std::size_t wanted =
      options_.threads > 0 ? options_.threads : simcheck::detail::base::available_cores();
  simcheck::detail::base::ThreadPool pool(std::min(wanted, last - first));
  pool.run([&queue](std::size_t /*thread*/) { queue.work(); });
  queue.rethrow();
}

void Merger::add(Results replication) {
  // A transient run that stopped early lacks its last intervals.
  if (experiment_->options().horizon) {
    for (Row& row : replication.rows) row.intervals.resize(transient_intervals);
    for (Row& row : replication.totals) row.intervals.resize(transient_intervals);
  }
  if (!replication.shortfall.empty()) ++too_short_;
  std::size_t position = 0;
  for_each_estimate(replication, [&](const Estimate& estimate) {
    if (position == samples_.size()) samples_.emplace_back();
    samples_[position++].add(estimate.mean);
  });
  if (added_++ == 0) {
    merged_ = std::move(replication);
    return;
  }
  merged_.ending = std::max(merged_.ending, replication.ending);
  merged_.completions += replication.completions;
  merged_.events += replication.events;
  merged_.time += replication.time;
  for (std::size_t i = 0; i < merged_.rows.size(); ++i)
    add_counts(merged_.rows[i], replication.rows.at(i));
  for (std::size_t i = 0; i < merged_.totals.size(); ++i)
    add_counts(merged_.totals[i], replication.totals.at(i));
  if (replication.suggested_completions > merged_.suggested_completions) {
    merged_.suggested_completions = replication.suggested_completions;
    merged_.shortfall = std::move(replication.shortfall);
  }
  if (merged_.deadlock.empty()) merged_.deadlock = std::move(replication.deadlock);
  for (std::string& warning : replication.warnings) {
    if (std::ranges::count(merged_.warnings, warning) == 0)
      merged_.warnings.push_back(std::move(warning));
  }
}

Results Merger::finish() {
  const Options& options = experiment_->options();
  merged_.replications = added_;
  if (added_ > 1) {
    auto sample = samples_.begin();
    for_each_estimate(
        merged_, [&](Estimate& estimate) { estimate = sample++->estimate(options.confidence); });
  }
  // Among many replications, a few look too short by chance.
  if (4 * too_short_ < added_ || merged_.ending != Ending::finished) {
    merged_.shortfall.clear();
    merged_.suggested_completions = 0;
  }
  std::vector<std::string>& warnings = merged_.warnings;
  const std::vector<std::string> overloads =
      options.horizon ? std::vector<std::string>() : overload_warnings(experiment_->layout());
  if (!overloads.empty()) merged_.suggested_completions = 0;  // No budget would do.
  if (merged_.suggested_completions > 0) {
    warnings.push_back(fmt::format("{} is too short for {}: {}; try a budget of {} completions",
                                   added_ > 1 ? "each replication" : "the run",
                                   options.precision
                                       ? "the precision asked for"
                                       : "its intervals to be trusted as those of a steady state",
                                   merged_.shortfall, merged_.suggested_completions));
  }
  warnings.insert(warnings.begin(), overloads.begin(), overloads.end());
  const std::vector<std::string>& of_file = experiment_->layout().network().warnings;
  warnings.insert(warnings.begin(), of_file.begin(), of_file.end());
  if (options.log_folder.empty() && has_kind(experiment_->layout(), NodeKind::logger)) {
    merged_.warnings.emplace_back("no folder was given for logs, so the loggers wrote nothing");
  }
  return std::move(merged_);
}

}  // namespace detail::estimation

const Row& Results::row(std::string_view node, std::string_view job_class) const {
  for (const Row& candidate : rows) {
    if (candidate.node == node && candidate.job_class == job_class) return candidate;
  }
  throw std::out_of_range(fmt::format("no results for class {} at {}", job_class, node));
}

Results simulate(Network network, const Options& options) {
  const detail::estimation::Experiment experiment(std::move(network), options);
  detail::estimation::Merger merger(experiment);
  experiment.replicate(0, options.replications,
                       [&merger](Results results) { merger.add(std::move(results)); });
  return merger.finish();
}

}  // namespace simcheck::queueing
