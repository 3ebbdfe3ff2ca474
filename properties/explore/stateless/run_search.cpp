#include <algorithm>
#include <limits>

#include <simcheck/properties/explore/every_choice.hpp>
#include <simcheck/properties/explore/limits.hpp>
#include <simcheck/properties/explore/reduction/dpor.hpp>
#include <simcheck/properties/explore/stateful/witness.hpp>
#include <simcheck/properties/explore/trap.hpp>
#include <simcheck/properties/search/crash.hpp>

// The search that stores no state: depth first through the tree of runs, starting the model afresh
// for each and repeating the steps that it shares with the last.
namespace simcheck::detail::explore::stateless {
namespace {

class RunSearch {
 public:
  /// With `reduce`, it tries only one of the orders of steps that do not conflict.
  RunSearch(const Problem& problem, Limits& limits, bool reduce, std::uint64_t max_depth)
      : problem_(&problem),
        limits_(&limits),
        reduce_(reduce),
        max_depth_(max_depth),
        choices_(report_.evidence.doubts) {}

  /// Goes on to the next failure, or until `budget` steps have been taken in all. After a failure,
  /// it looks only for shorter ones.
  std::optional<run::Record> find(
      std::uint64_t budget = std::numeric_limits<std::uint64_t>::max()) {
    while (!exhausted_ && !stopped_ && steps_taken_ < budget) {
      std::optional<run::Record> record;
      if (const std::optional<model::Failure> failure = run_once()) {
        record = record_last_run();
        record->failure = failure;
        exhausted_ = record->steps.empty();
        max_depth_ = record->steps.size() - 1;
      }
      exhausted_ = exhausted_ || !backtrack();
      if (record) return record;
      if (!exhausted_) watch_limits();
    }
    return std::nullopt;
  }

  [[nodiscard]] bool exhausted() const { return exhausted_ && !stopped_; }

  ExploreReport report() {
    report_.evidence.add(tally_);
    report_.reduced = reduce_;
    return report_;
  }

 private:
  /// Repeats the path, whose last step is new, and extends it as far as it goes.
  std::optional<model::Failure> run_once() {
    run::Run run(problem_->type(), problem_->setup,
                 {.recording = false, .listing = true, .tally = &tally_});
    ++report_.runs;
    run.start();
    for (std::size_t i = 0; i + 1 < path_.size(); ++i) {
      if (!repeat(run, path_[i])) return std::nullopt;
    }
    bool goes_on = path_.empty() ? arrive(run) : true;
    while (goes_on) goes_on = take_new_step(run) && arrive(run);

    steps_taken_ += run.events() + 1;
    failed_after_ = run.events();
    choices_.note_clock(run.last_result());
    return std::exchange(past_bound_, false) ? std::nullopt : run.failure();
  }

  bool take(run::Run& run, const reduction::Fork& fork) {
    const Actions& enabled = run.enabled();
    const bool same = run.can_step() && enabled.size() == fork.keys.size() &&
                      enabled[fork.action].key() == fork.keys[fork.action];
    if (!same) return diverge(run);
    choices_.follow_timing_of(*run.instance());
    choices_.set(fork.outcome);
    const Action action = enabled[fork.action];
    trapped(run, [&] { run.take(action, choices_); });
    choices_.note_clock(run.last_result());
    return true;
  }

  bool repeat(run::Run& run, const reduction::Fork& fork) {
    return take(run, fork) && (!run.failure() || diverge(run));
  }

  bool diverge(const run::Run& run) {
    doubt(fmt::format("the model is not deterministic: the same {} steps went differently twice",
                      run.events()));
    stopped_ = true;
    return false;
  }

  bool take_new_step(run::Run& run) {
    reduction::Fork& fork = path_.back();
    fork.touched.clear();
    if (reduce_) run.collect_accesses(&fork.touched.accesses);
    const bool taken = take(run, fork);
    run.collect_accesses(nullptr);
    if (!taken) return false;
    fork.outcome = choices_.outcome();
    ++report_.transitions;

    const std::uint64_t before = path_.size() > 1 ? path_[path_.size() - 2].preemptions : 0;
    fork.preemptions = before + (run.last_result().preempted ? 1 : 0);
    const std::optional<std::uint64_t> bound = problem_->options.preemptions;
    if (bound && fork.preemptions > *bound) {
      doubt(fmt::format("runs with more than --preemptions {} were left out", *bound));
      past_bound_ = true;
      return false;
    }
    return !run.failure();
  }

  /// Judges the state that the run has come to, and picks a first step out of it.
  bool arrive(run::Run& run) {
    ++report_.states;
    report_.depth = std::max<std::uint64_t>(report_.depth, run.events());
    reduction::Fork fork(run.enabled());
    if (run.failure()) return false;
    note_enabled(fork);
    if (reduce_ && !path_.empty()) reduction::note_races(path_, fork);

    trapped(run, [&run] { run.end_if_idle(); });
    if (run.failure() || fork.keys.empty()) return false;
    if (run.events() >= max_depth_) {
      cut_off();
      return false;
    }
    if (!fork.pick_first(reduce_)) return false;
    path_.push_back(std::move(fork));
    // Ending a run may change the model, so the faults that remain need a fresh one.
    path_.back().untried = run.ended();
    return !run.ended();
  }

  void note_enabled(const reduction::Fork& fork) {
    for (const Catalogue::Entry& entry : problem_->catalogue.entries()) {
      const std::uint64_t key = entry.action.key();
      if (std::ranges::find(fork.keys, key) != fork.keys.end() && seen_.insert(key).second) {
        report_.evidence.actions[entry.action.text()] = 1;
      }
    }
  }

  void cut_off() {
    const ExploreOptions& options = problem_->options;
    const bool asked = options.max_depth || options.max_states || options.seconds;
    if (asked || max_depth_ < problem_->max_steps) {
      doubt(depth_doubt(*problem_));
      return;
    }
    // Endless runs have endless variations, so without a limit this search would never end.
    doubt(
        fmt::format("a run had not ended after {} steps, and a model that saves no state shows "
                    "no cycles; give --max-depth or --time to search on",
                    max_depth_));
    stopped_ = true;
  }

  /// Leaves the path with a last step that has not been tried. False if there is none.
  bool backtrack() {
    if (path_.size() > max_depth_)
      path_.erase(path_.begin() + static_cast<long>(max_depth_), path_.end());
    for (; !path_.empty(); path_.pop_back()) {
      reduction::Fork& fork = path_.back();
      if (std::exchange(fork.untried, false)) return true;
      choices_.set(fork.outcome);
      const bool more_outcomes = choices_.advance();
      fork.outcome = choices_.outcome();
      if (more_outcomes || fork.pick_next()) return true;
    }
    return false;
  }

  void watch_limits() {
    const std::optional<std::uint64_t> most = problem_->options.max_states;
    const Limit limit = most && report_.states >= *most ? Limit::states : limits_->reached();
    if (limit != Limit::none) {
      doubt(limits_->explain(limit));
      stopped_ = true;
    }
    report_.frontier = 0;
    for (const reduction::Fork& fork : path_) report_.frontier += fork.waiting();
    limits_->show(report_);
  }

  run::Record record_last_run() {
    run::Run run(problem_->type(), problem_->setup);
    run.start();
    for (std::size_t i = 0; i < failed_after_ && take(run, path_[i]);) ++i;
    return run.take_record();
  }

  void doubt(std::string text) { report_.evidence.doubts.insert(std::move(text)); }

  const Problem* problem_;
  Limits* limits_;
  bool reduce_;
  std::uint64_t max_depth_;
  ExploreReport report_;
  model::Tally tally_;
  EveryChoice choices_;
  std::set<std::uint64_t> seen_;

  std::vector<reduction::Fork> path_;
  std::uint64_t steps_taken_ = 0;
  std::uint64_t failed_after_ = 0;
  bool exhausted_ = false;
  bool stopped_ = false;
  bool past_bound_ = false;  // The last step took one preemption too many.
};

}  // namespace

ExploreReport search_runs(const Problem& problem) {
  const ExploreOptions& options = problem.options;
  // The one order that the reduction keeps may need more preemptions than those that it drops, so
  // a bound on preemptions goes without it.
  const bool reduce = options.dynamic_reduction && problem.model->explorable.reports_accesses &&
                      !options.preemptions;
  Limits limits(problem);
  RunSearch search(problem, limits, reduce,
                   std::min(problem.max_steps, options.max_depth.value_or(problem.max_steps)));
  std::optional<run::Record> record = search.find();
  ExploreReport report = search.report();
  if (!record) {
    if (search.exhausted()) report.frontier = 0;
    return report;
  }

  const std::size_t found_after = record->steps.size();
  report.shortest = found_after == 0;
  // A crash may have left the process in no state to search on.
  if (found_after > 0 && !search::is_fatal(*record->failure)) {
    // The reduction is not sound under a bound on depth either.
    constexpr std::uint64_t shortening_steps = 3'000'000;
    RunSearch shorter(problem, limits, false, found_after - 1);
    while (std::optional<run::Record> better = shorter.find(shortening_steps))
      record = std::move(better);
    report.shortest = shorter.exhausted() && !options.preemptions;
  }
  report.verdict = search::Verdict::failed;
  report.finding = stateful::confirm(problem.type(), std::move(*record));
  report.finding->original_events = found_after;
  return report;
}

}  // namespace simcheck::detail::explore::stateless
