#include <algorithm>
#include <limits>

#include <simcheck/properties/explore/every_choice.hpp>
#include <simcheck/properties/explore/limits.hpp>
#include <simcheck/properties/explore/reduction/dpor.hpp>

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
    report_.evidence.tally = tally_;
    report_.reduced = reduce_;
    return report_;
  }

 private:
  /// Repeats the path, whose last step is new, and extends it as far as it goes.
  std::optional<model::Failure> run_once() {
    run::Run run(problem_->type(), problem_->setup,
                 problem_->monitor().next_run(
                     problem_->setup, {.recording = false, .listing = true, .tally = &tally_}));
    ++report_.runs;
    over_bound_ = false;
    problem_->start(run, start_);
    for (std::size_t i = 0; i + 1 < path_.size(); ++i) {
      if (!repeat(run, path_[i])) return std::nullopt;
    }
    bool goes_on = path_.empty() ? arrive(run) : true;
    while (goes_on) goes_on = take_new_step(run) && arrive(run);

    steps_taken_ += run.events() + 1;
    failed_after_ = run.events();
    report_.evidence.read_clock |= run.last_result().read_clock;
    run.close();
    return over_bound_ ? std::nullopt : run.failure();
  }

  bool take(run::Run& run, const reduction::Fork& fork) {
    const Actions& enabled = run.enabled();
    const bool same = run.can_step() && enabled.size() == fork.keys.size() &&
                      enabled[fork.action].key() == fork.keys[fork.action];
    if (!same) return diverge(run);
    const bool asynchronous = run.instance()->time_frame().ignored;
    report_.evidence.asynchronous |= asynchronous;
    choices_.set_asynchronous(asynchronous);
    choices_.set(fork.outcome);
    const Action action = enabled[fork.action];
    run.take(action, choices_);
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
      over_bound_ = true;
      return false;
    }
    if (run.rejected()) try_everything_instead();
    return !run.failure() && !run.rejected();
  }

  /// A run that was given up shows no races with the steps that it never came to.
  void try_everything_instead() {
    path_.back().touched.everything = true;
    path_.back().touched_by_key.everything = true;
    for (reduction::Fork& fork : path_) {
      for (const std::uint64_t key : fork.keys) fork.want(key);
    }
  }

  /// Judges the state that the run has come to, and picks a first step out of it.
  bool arrive(run::Run& run) {
    ++report_.states;
    report_.depth = std::max<std::uint64_t>(report_.depth, run.events());
    reduction::Fork fork(run.enabled());
    if (run.failure()) return false;
    note_enabled(fork);
    if (reduce_ && !path_.empty()) reduction::note_races(path_, fork);

    const auto within_bounds = problem_->explorable().within_bounds;
    const bool goes_on = within_bounds == nullptr || within_bounds(*run.instance());
    run.end_if_idle();
    report_.evidence.endings += run.ended() ? 1 : 0;
    report_.evidence.out_of_bounds += goes_on ? 0 : 1;
    if (run.failure() || run.rejected() || fork.keys.empty() || !goes_on) return false;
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
        report_.evidence.actions.insert(entry.action.text());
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

  /// Leaves the path with a last step that has not been tried, or else goes on to the next start.
  /// False if there is none.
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
    return ++start_ < problem_->starts.size();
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
    problem_->monitor().note_progress(report_);
  }

  run::Record record_last_run() {
    run::Run run(problem_->type(), problem_->setup, problem_->monitor().next_run(problem_->setup));
    problem_->start(run, start_);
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

  std::size_t start_ = 0;  // Which of the problem's starts the path begins with.
  std::vector<reduction::Fork> path_;
  std::uint64_t steps_taken_ = 0;
  std::uint64_t failed_after_ = 0;
  bool over_bound_ = false;  // The run in progress has too many preemptions to count.
  bool exhausted_ = false;
  bool stopped_ = false;
};

}  // namespace

ExploreReport search_runs(const Problem& problem) {
  const ExploreOptions& options = problem.options;
  // The one order that the reduction keeps may exceed a bound that those which it drops stay
  // within, so a search with a bound goes without it.
  const explorable::Explorable& model = problem.explorable();
  const bool reduce = options.dynamic_reduction && model.reports_accesses && !options.preemptions &&
                      model.within_bounds == nullptr;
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
  if (found_after > 0) {
    // The reduction is not sound under a bound on depth either.
    constexpr std::uint64_t shortening_steps = 3'000'000;  // About a second.
    RunSearch shorter(problem, limits, false, found_after - 1);
    while (std::optional<run::Record> better = shorter.find(shortening_steps))
      record = std::move(better);
    report.shortest = shorter.exhausted() && !options.preemptions;
  }
  report.verdict = verdict::Verdict::failed;
  report.finding = confirm(problem, std::move(*record));
  report.finding->original_events = found_after;
  return report;
}

}  // namespace simcheck::detail::explore::stateless
