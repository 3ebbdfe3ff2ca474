#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/kernel/base/thread_pool.hpp>
#include <simcheck/properties/search/campaign/random_search.hpp>
#include <simcheck/properties/search/campaign/sandbox.hpp>
#include <simcheck/properties/search/process/interrupt.hpp>
#include <simcheck/properties/search/verdict/known.hpp>

namespace simcheck::detail::campaign {
namespace {

std::uint64_t runs_asked_for(const CampaignOptions& options) {
  return options.runs.value_or(options.seconds ? UINT64_MAX : CampaignOptions::default_runs);
}

}  // namespace

RandomSearch::RandomSearch(process::ForkServer& server, const Config& config,
                           const CampaignOptions& options)
    : server_(&server),
      config_(&config),
      options_(&options),
      most_jobs_(options.jobs != 0 ? options.jobs : base::available_cores()),
      isolated_(registry::model_named(config.model).type->isolated),
      timeout_(timeout_for(*registry::model_named(config.model).type, options.hang_seconds)),
      places_(places_before(options.least_seconds > 0 ? UINT64_MAX : runs_asked_for(options))),
      has_spare_time_(options.least_seconds > 0),
      learner_(config.seed, options.learn) {
  if (places_ > 0) waiting_[0] = places_;
}

std::optional<UnconfirmedFailure> RandomSearch::next(std::optional<double> pause_seconds) {
  this_call_ = {};
  std::optional<UnconfirmedFailure> failure;
  for (;;) {
    failure = merge(false);
    if (failure) break;
    hand_out_work();
    if (pause_seconds && this_call_.seconds() >= *pause_seconds) break;
    if (collect_one()) continue;
    // Nobody is working, so the round, the runs or the time are spent.
    if (round_is_over() && !out_of_time()) break;
    failure = merge(true);
    if (failure) break;
    spent_ = leaks_ != LeakCheck::afterwards || jobs_.empty();
    if (spent_) break;
    check_for_leaks();
  }
  earlier_seconds_ += this_call_.seconds();
  return failure;
}

std::optional<std::uint64_t> RandomSearch::next_run() const {
  return spent_ ? std::nullopt : std::optional(run_at(merged_));
}

bool RandomSearch::round_is_over() const {
  return !spent_ && merged_ < places_ && merged_ >= places_before(learner_.round_end());
}

std::vector<learning::Observations> RandomSearch::take_observations() {
  return std::exchange(observations_, {});
}

void RandomSearch::next_round(const std::vector<learning::Observations>& seen) {
  SIMCHECK_ASSERT(spent_ || round_is_over());
  const process::Stopwatch watch;
  learner_.next_round(seen);
  earlier_seconds_ += watch.seconds();
}

void RandomSearch::ignore(const model::Failure& failure) {
  if (!has_seen(failure)) seen_.push_back(failure);
  if (failure.property == process::leak_property) leaks_ = LeakCheck::never;
}

std::uint64_t RandomSearch::run_at(std::uint64_t place) const {
  return (place * options_->shard.count) + options_->shard.index - 1;
}

std::uint64_t RandomSearch::places_before(std::uint64_t run) const {
  const Shard& shard = options_->shard;
  return run < shard.index ? 0 : ((run - shard.index) / shard.count) + 1;
}

bool RandomSearch::out_of_time() const {
  // A leak that the last look found is still hunted down.
  return process::interrupted() ||
         (options_->seconds && leaks_ != LeakCheck::each_run && seconds() >= *options_->seconds);
}

bool RandomSearch::has_seen(const model::Failure& failure) const {
  return std::ranges::any_of(seen_,
                             [&](const model::Failure& seen) { return seen.is_like(failure); });
}

UnconfirmedFailure RandomSearch::failure_at(std::uint64_t place, model::Failure failure) const {
  const std::uint64_t run = run_at(place);
  return {run, learner_.round_of(run).router.route_of(run), std::move(failure),
          timeout_.slowest_step};
}

/// Every run that has been handed out is still made. So the runs leave no gap, and a budget of just
/// that many repeats the search.
void RandomSearch::end_spare_time() {
  has_spare_time_ = false;
  places_ = std::max(furthest_, places_before(runs_asked_for(*options_)));
  waiting_.erase(waiting_.lower_bound(places_), waiting_.end());
  for (auto& [begin, end] : waiting_) end = std::min(end, places_);
}

std::optional<RandomSearch::Span> RandomSearch::take_span() {
  if (has_spare_time_ && seconds() >= options_->least_seconds) end_spare_time();
  if (waiting_.empty() || out_of_time()) return std::nullopt;
  const auto [begin, end] = *waiting_.begin();
  if (run_at(begin) >= learner_.round_end()) return std::nullopt;
  // Batches shrink toward the end of a round, so that the workers finish together.
  const std::uint64_t left =
      std::min(places_, places_before(learner_.round_of(run_at(begin)).end)) - begin;
  const std::uint64_t share = ((left - 1) / ((std::uint64_t{2} * most_jobs_) - 1)) + 1;
  const Span span = {begin, begin + std::min({batch_size_, share, end - begin})};
  waiting_.erase(waiting_.begin());
  if (span.end < end) waiting_[span.end] = end;
  return span;
}

void RandomSearch::send(Job& job, Span span, bool check_leaks) {
  BatchRequest batch{.config = *config_,
                     .first = run_at(span.begin),
                     .count = span.end - span.begin,
                     .stride = options_->shard.count,
                     .seen = seen_,
                     .leaks = leaks_};
  if (batch.count > 0 && options_->learn) {
    const learning::Learner::Round& round = learner_.round_of(batch.first);
    batch.router = round.router;
    // The hunt for a leak repeats earlier rounds, whose lessons have been learnt. A round with a
    // default router observes nothing.
    if (round.end == learner_.round_end() && round.router.seed != 0) {
      batch.ratings = learner_.ratings();
    }
  }
  if (leaks_ == LeakCheck::afterwards && !check_leaks && !isolated_) batch.leaks = LeakCheck::never;
  if (check_leaks) job.since_leak_check = {};
  furthest_ = std::max(furthest_, span.end);
  job.span = span;
  job.since_sent = {};
  job.worker.page().run = batch.first;
  job.worker.send(batch, timeout_);
}

void RandomSearch::hand_out_work() {
  // LeakSanitizer takes some tens of milliseconds to look, which this keeps to a few percent.
  constexpr double seconds_between_leak_checks = 2;
  for (;;) {
    auto idle = std::ranges::find_if(jobs_, [](const Job& job) { return !job.span; });
    if (idle == jobs_.end() && jobs_.size() == most_jobs_) return;
    const std::optional<Span> span = take_span();
    if (!span) return;
    Job& job = idle != jobs_.end() ? *idle : jobs_.emplace_back(*server_);
    send(job, *span, job.since_leak_check.seconds() > seconds_between_leak_checks);
  }
}

/// False if no worker has a batch.
bool RandomSearch::collect_one() {
  std::vector<process::Worker*> busy;
  for (Job& job : jobs_) {
    if (!job.span) continue;
    if (out_of_time()) job.worker.ask_to_stop();
    busy.push_back(&job.worker);
  }
  if (busy.empty()) return false;
  if (const process::Worker* ready = process::Worker::await_any(busy)) {
    collect(*std::ranges::find(jobs_, ready, [](const Job& job) { return &job.worker; }));
  }
  report_progress();
  return true;
}

void RandomSearch::collect(Job& job) {
  const Span span = std::exchange(job.span, std::nullopt).value();
  std::optional<BatchRequest::Reply> reply = job.worker.receive<BatchRequest>();
  timeout_.slowest_step = std::max(timeout_.slowest_step, job.worker.timeout().slowest_step);
  if (!reply) {
    collect_death(job, span);
    return;
  }
  const std::uint64_t end = span.begin + reply->totals.runs;
  SIMCHECK_ASSERT(end <= span.end);
  if (end < span.end) waiting_[end] = span.end;
  if (end > span.begin) finished_[span.begin] = std::move(*reply);

  if (isolated_) {
    jobs_.remove_if([&job](const Job& other) { return &other == &job; });
    return;
  }
  // That is long enough that talking costs little, and short enough that little is run past a
  // failure.
  constexpr double batch_seconds = 0.02;
  const double seconds = job.since_sent.seconds();
  if (seconds < batch_seconds && end - span.begin == batch_size_) batch_size_ *= 2;
  if (seconds > 4 * batch_seconds && batch_size_ > 1) batch_size_ /= 2;
}

void RandomSearch::collect_death(Job& job, Span span) {
  const model::Failure failure = job.worker.cause_of_death();
  const std::uint64_t place = job.worker.page().run / options_->shard.count;
  timeout_.hurried = timeout_.hurried || job.worker.has_hung();
  jobs_.remove_if([&job](const Job& other) { return &other == &job; });

  const bool known = verdict::is_excused(failure, config_->known);
  if (failure.property == process::leak_property && leaks_ == LeakCheck::afterwards) {
    start_leak_hunt(failure_at(std::min(place, furthest_ - 1), failure));
    return;
  }
  if (span.begin == span.end) return;
  // The totals of the runs before it died with the worker, so those are run again.
  if (span.begin < place) waiting_[span.begin] = place;
  if (place + 1 < span.end) waiting_[place + 1] = span.end;
  finished_[place] = {.totals = {.runs = 1, .known_runs = known ? 1U : 0U},
                      .failure = known ? std::nullopt : std::optional(failure)};
  batch_size_ = std::max<std::uint64_t>(batch_size_ / 2, 1);
}

/// Any run of the worker may have leaked, so the search starts again and looks after each.
void RandomSearch::start_leak_hunt(UnconfirmedFailure leak) {
  leaks_ = LeakCheck::each_run;
  jobs_.clear();
  finished_.clear();
  observations_.clear();
  waiting_ = {{0, places_}};
  merged_ = 0;
  totals_ = {};
  unexplained_leak_ = std::move(leak);
  hunt_end_ = furthest_;
}

std::optional<UnconfirmedFailure> RandomSearch::merge(bool despite_gaps) {
  while (!finished_.empty() && (despite_gaps || finished_.begin()->first == merged_)) {
    auto first = finished_.extract(finished_.begin());
    BatchRequest::Reply& reply = first.mapped();
    totals_.add(reply.totals);
    totals_.require_plans();
    if (reply.observations) observations_.push_back(std::move(*reply.observations));
    merged_ = first.key() + reply.totals.runs;
    if (reply.failure && !has_seen(*reply.failure)) {
      ignore(*reply.failure);
      if (reply.failure->property == process::leak_property) unexplained_leak_.reset();
      return failure_at(merged_ - 1, *reply.failure);
    }
  }
  if (unexplained_leak_ && (despite_gaps || merged_ >= hunt_end_)) {
    ignore(unexplained_leak_->failure);
    return std::exchange(unexplained_leak_, std::nullopt);
  }
  return std::nullopt;
}

/// Has each worker look once more, and lets those go that find nothing.
void RandomSearch::check_for_leaks() {
  for (Job& job : jobs_) send(job, {}, true);
  while (collect_one()) continue;
  jobs_.clear();
}

void RandomSearch::report_progress() const {
  if (!options_->progress) return;
  options_->progress(fmt::format("{}: {} runs, {} events, {:.0f} s", config_->model, totals_.runs,
                                 totals_.events, seconds()));
}

}  // namespace simcheck::detail::campaign
