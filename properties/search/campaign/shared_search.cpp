#include <algorithm>
#include <iterator>
#include <utility>

#include <simcheck/core/kernel/base/thread_pool.hpp>
#include <simcheck/properties/search/campaign/shared_search.hpp>
#include <simcheck/properties/search/process/interrupt.hpp>

namespace simcheck::detail::campaign {
namespace {

using process::decode;
using process::encode;

CampaignOptions share_of(CampaignOptions options, const ranks::Ranks& ranks) {
  options.shard.index += options.shard.count * ranks.rank();
  options.shard.count *= ranks.size();
  if (options.jobs == 0) options.jobs = ranks.share_of_cores(base::available_cores());
  if (!ranks.is_first()) options.progress = nullptr;
  return options;
}

/// Whether the model has called most runs inconclusive. More runs would change nothing, and each
/// may cost a wait in real time.
bool is_hopeless(const Totals& totals) {
  std::uint64_t undecided = 0;
  for (const auto& [reason, runs] : totals.tally.inconclusive) undecided += runs;
  return undecided > totals.runs / 2;
}

}  // namespace

SharedSearch::SharedSearch(process::ForkServer& server, Config& config,
                           const CampaignOptions& options)
    : ranks_(options.ranks != nullptr ? options.ranks : &alone_),
      config_(&config),
      options_(share_of(options, *ranks_)),
      search_(server, config, options_) {}

std::optional<UnconfirmedFailure> SharedSearch::next() {
  while (ranks_->size() == 1) {
    std::optional<UnconfirmedFailure> failure = search_.next();
    if (failure || !search_.round_is_over()) return failure;
    if (is_hopeless(search_.totals())) return std::nullopt;
    search_.next_round(search_.take_observations());
  }
  for (;;) {
    pass_on_order();
    Progress last = search_for_a_moment();
    if (last.failure) ignore(last.failure->failure);
    if (last.failure || !last.next_run) return std::move(last.failure);
  }
}

void SharedSearch::ignore(const model::Failure& failure) {
  search_.ignore(failure);
  order_.ignore.push_back(failure);
}

Totals SharedSearch::finish() {
  if (ranks_->size() == 1) return search_.totals();
  order_.finish = true;
  pass_on_order();
  return gather_totals();
}

void SharedSearch::assist() {
  while (pass_on_order()) search_for_a_moment();
  gather_totals();
}

bool SharedSearch::pass_on_order() {
  order_.known = config_->known;
  auto order = decode<Order>(ranks_->broadcast(encode(std::exchange(order_, {}))));
  config_->known = std::move(order.known);
  for (const model::Failure& failure : order.ignore) {
    search_.ignore(failure);
    if (held_ && held_->failure.is_like(failure)) held_.reset();
  }
  return !order.finish;
}

SharedSearch::Progress SharedSearch::search_for_a_moment() {
  // Short moments end a short search promptly; long ones waste less in waiting for one another.
  constexpr double longest_moment = 0.25;
  if (!held_ && search_.next_run()) held_ = search_.next(moment_seconds_);
  moment_seconds_ = std::min(2 * moment_seconds_, longest_moment);

  const Progress mine{held_, held_ ? held_->run : search_.next_run(),
                      !held_ && search_.round_is_over(), process::interrupted()};
  Progress last;
  bool all_wait = true;
  for (const std::string& bytes : ranks_->all_gather(encode(mine))) {
    auto progress = decode<Progress>(bytes);
    if (progress.interrupted) process::interrupt();
    if (!progress.next_run) continue;
    all_wait = all_wait && progress.round_is_over;
    if (!last.next_run || progress.next_run < last.next_run) last = std::move(progress);
  }
  if (last.next_run && all_wait) begin_next_round();
  return last;
}

void SharedSearch::begin_next_round() {
  std::vector<learning::Observations> seen;
  for (const std::string& bytes : ranks_->all_gather(encode(search_.take_observations()))) {
    auto theirs = decode<std::vector<learning::Observations>>(bytes);
    std::ranges::move(theirs, std::back_inserter(seen));
  }
  search_.next_round(seen);
}

Totals SharedSearch::gather_totals() {
  Totals totals;
  for (const std::string& bytes : ranks_->gather(encode(search_.totals()))) {
    totals.add(decode<Totals>(bytes));
  }
  return totals;
}

}  // namespace simcheck::detail::campaign
