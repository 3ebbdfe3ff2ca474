#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include <simcheck/core/kernel/base/thread_pool.hpp>
#include <simcheck/properties/search/campaign/random_search.hpp>
#include <simcheck/properties/search/process/interrupt.hpp>

namespace simcheck::detail::campaign {
namespace {

std::uint64_t places_in_shard(const CampaignOptions& options) {
  constexpr std::uint64_t default_runs = 1000;
  const std::uint64_t runs = options.runs.value_or(
      options.seconds ? std::numeric_limits<std::uint64_t>::max() : default_runs);
  const Shard& shard = options.shard;
  return runs < shard.index ? 0 : ((runs - shard.index) / shard.count) + 1;
}

}  // namespace

RandomSearch::RandomSearch(process::ForkServer& server, Config config,
                           const CampaignOptions& options)
    : server_(&server),
      config_(std::move(config)),
      options_(&options),
      jobs_(options.jobs != 0 ? options.jobs : base::available_cores()),
      places_(places_in_shard(options)) {
  if (places_ > 0) waiting_[0] = places_;
}

std::optional<UnconfirmedFailure> RandomSearch::next(std::optional<double> pause_seconds) {
  this_call_ = {};
  std::optional<UnconfirmedFailure> unconfirmed;
  for (;;) {
    unconfirmed = merge(false);
    if (unconfirmed) break;
    hand_out_work();
    if (pause_seconds && this_call_.seconds() >= *pause_seconds) break;
    if (collect_one()) continue;
    // Nobody is working, so the runs or the time are spent.
    unconfirmed = merge(true);
    if (unconfirmed) break;
    spent_ = leaks_ != LeakCheck::afterwards || lanes_.empty();
    if (spent_) break;
    check_for_leaks();
  }
  earlier_seconds_ += this_call_.seconds();
  return unconfirmed;
}

std::optional<std::uint64_t> RandomSearch::frontier() const {
  return spent_ ? std::nullopt : std::optional(run_at(merged_));
}

void RandomSearch::ignore(const model::Failure& failure) {
  if (!has_seen(failure)) seen_.push_back(failure);
  if (failure.property == process::leak_property) leaks_ = LeakCheck::never;
}

std::uint64_t RandomSearch::run_at(std::uint64_t place) const {
  return (place * options_->shard.count) + options_->shard.index - 1;
}

bool RandomSearch::out_of_time() const {
  // A leak that the last look found is still hunted down.
  return process::interrupted() || (options_->seconds && leaks_ != LeakCheck::each_run &&
                                    earlier_seconds_ + this_call_.seconds() >= *options_->seconds);
}

bool RandomSearch::has_seen(const model::Failure& failure) const {
  return std::ranges::any_of(seen_,
                             [&](const model::Failure& seen) { return seen.is_like(failure); });
}

std::optional<RandomSearch::Span> RandomSearch::take_span() {
  if (waiting_.empty() || out_of_time()) return std::nullopt;
  const Span whole = {waiting_.begin()->first, waiting_.begin()->second};
  waiting_.erase(waiting_.begin());
  // Batches shrink toward the end, so that the workers finish together.
  const std::uint64_t share = ((places_ - whole.begin) / (std::uint64_t{2} * jobs_)) + 1;
  const Span span = {whole.begin,
                     whole.begin + std::min({batch_size_, share, whole.end - whole.begin})};
  if (span.end < whole.end) waiting_[span.end] = whole.end;
  return span;
}

void RandomSearch::send(Lane& lane, Span span, bool check_leaks) {
  BatchRequest batch{
      config_, run_at(span.begin), span.end - span.begin, options_->shard.count, seen_, leaks_};
  if (leaks_ == LeakCheck::afterwards && !check_leaks) batch.leaks = LeakCheck::never;
  if (check_leaks) lane.since_leak_check = {};
  furthest_ = std::max(furthest_, span.end);
  lane.span = span;
  lane.since_sent = {};
  lane.worker.page().run = batch.first;
  lane.worker.send(batch,
                   {options_->hang_seconds, has_seen({std::string(process::hang_property)})});
}

void RandomSearch::hand_out_work() {
  constexpr double seconds_between_leak_checks = 2;
  for (;;) {
    auto idle = std::ranges::find_if(lanes_, [](const Lane& lane) { return !lane.span; });
    if (idle == lanes_.end() && lanes_.size() == jobs_) return;
    const std::optional<Span> span = take_span();
    if (!span) return;
    Lane& lane = idle != lanes_.end() ? *idle : lanes_.emplace_back(*server_);
    send(lane, *span, lane.since_leak_check.seconds() > seconds_between_leak_checks);
  }
}

/// False if no worker has a batch.
bool RandomSearch::collect_one() {
  std::vector<process::Worker*> busy;
  for (Lane& lane : lanes_) {
    if (!lane.span) continue;
    if (out_of_time()) lane.worker.ask_to_stop();
    busy.push_back(&lane.worker);
  }
  if (busy.empty()) return false;
  if (const process::Worker* ready = process::Worker::await_any(busy)) {
    collect(*std::ranges::find(lanes_, ready, [](const Lane& lane) { return &lane.worker; }));
  }
  report_progress();
  return true;
}

void RandomSearch::collect(Lane& lane) {
  const Span span = std::exchange(lane.span, std::nullopt).value();
  std::optional<BatchRequest::Reply> reply = lane.worker.receive<BatchRequest>();
  if (!reply) {
    collect_death(lane, span);
    return;
  }
  const std::uint64_t end = span.begin + reply->totals.runs;
  if (end < span.end) waiting_[end] = span.end;
  if (end > span.begin) finished_[span.begin] = std::move(*reply);

  // Long enough that talking costs little, short enough that little is run past a failure.
  constexpr double batch_seconds = 0.02;
  const double seconds = lane.since_sent.seconds();
  if (seconds < batch_seconds && end - span.begin == batch_size_) batch_size_ *= 2;
  if (seconds > 4 * batch_seconds && batch_size_ > 1) batch_size_ /= 2;
}

void RandomSearch::collect_death(Lane& lane, Span span) {
  const model::Failure failure = lane.worker.cause_of_death();
  const std::uint64_t place = lane.worker.page().run / options_->shard.count;
  lanes_.remove_if([&lane](const Lane& other) { return &other == &lane; });

  if (failure.property == process::leak_property && leaks_ == LeakCheck::afterwards) {
    // Any of that worker's runs may have leaked, so start again and look after each.
    leaks_ = LeakCheck::each_run;
    lanes_.clear();
    finished_.clear();
    waiting_ = {{0, places_}};
    merged_ = 0;
    totals_ = {};
    unexplained_leak_ = UnconfirmedFailure{run_at(place), failure};
    hunt_end_ = furthest_;
    return;
  }
  if (span.begin == span.end) return;
  // The totals of the runs before it died with the worker, so those are run again.
  if (span.begin < place) waiting_[span.begin] = place;
  if (place + 1 < span.end) waiting_[place + 1] = span.end;
  finished_[place] = {{.runs = 1}, failure};
  batch_size_ = std::max<std::uint64_t>(batch_size_ / 2, 1);
}

std::optional<UnconfirmedFailure> RandomSearch::merge(bool despite_gaps) {
  while (!finished_.empty() && (despite_gaps || finished_.begin()->first == merged_)) {
    const auto first = finished_.extract(finished_.begin());
    const BatchRequest::Reply& reply = first.mapped();
    totals_.add(reply.totals);
    merged_ = first.key() + reply.totals.runs;
    if (reply.failure && !has_seen(*reply.failure)) {
      ignore(*reply.failure);
      if (reply.failure->property == process::leak_property) unexplained_leak_.reset();
      return UnconfirmedFailure{run_at(merged_ - 1), *reply.failure};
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
  for (Lane& lane : lanes_) send(lane, {}, true);
  while (collect_one()) continue;
  lanes_.clear();
}

void RandomSearch::report_progress() const {
  if (!options_->progress) return;
  const double seconds = earlier_seconds_ + this_call_.seconds();
  options_->progress(fmt::format("{}: {} runs, {} events, {:.0f} s", config_.model, totals_.runs,
                                 totals_.events, seconds));
}

}  // namespace simcheck::detail::campaign
