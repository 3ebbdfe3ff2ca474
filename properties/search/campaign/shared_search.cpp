#include <algorithm>

#include <simcheck/core/kernel/base/thread_pool.hpp>
#include <simcheck/core/kernel/fields/scanner.hpp>
#include <simcheck/properties/search/campaign/shared_search.hpp>
#include <simcheck/properties/search/process/interrupt.hpp>

namespace simcheck::detail::campaign {
namespace {

CampaignOptions share_of(CampaignOptions options, const ranks::Ranks& ranks) {
  options.shard.index += options.shard.count * ranks.rank();
  options.shard.count *= ranks.size();
  if (options.jobs == 0) options.jobs = ranks.share_of_cores(base::available_cores());
  if (!ranks.is_first()) options.progress = nullptr;
  return options;
}

template <class T>
T from_another_rank(const std::string& text) {
  T object;
  simcheck::from_value(fields::parse_value(text), object);
  return object;
}

}  // namespace

SharedSearch::SharedSearch(process::ForkServer& server, Config config,
                           const CampaignOptions& options)
    : ranks_(options.ranks != nullptr ? options.ranks : &alone_),
      options_(share_of(options, *ranks_)),
      search_(server, std::move(config), options_) {}

std::optional<UnconfirmedFailure> SharedSearch::next() {
  if (ranks_->size() == 1) return search_.next();
  for (;;) {
    pass_on_order();
    Progress last = search_a_round();
    if (last.unconfirmed) ignore(last.unconfirmed->failure);
    if (last.unconfirmed || !last.frontier) return std::move(last.unconfirmed);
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
  while (pass_on_order()) search_a_round();
  gather_totals();
}

bool SharedSearch::pass_on_order() {
  const auto order = from_another_rank<Order>(ranks_->broadcast(show(std::exchange(order_, {}))));
  for (const model::Failure& failure : order.ignore) {
    search_.ignore(failure);
    if (held_ && held_->failure.is_like(failure)) held_.reset();
  }
  return !order.finish;
}

SharedSearch::Progress SharedSearch::search_a_round() {
  // Short rounds end a short search promptly; long ones waste less in waiting for one another.
  constexpr double longest_round = 0.25;
  if (!held_ && search_.frontier()) held_ = search_.next(round_seconds_);
  round_seconds_ = std::min(2 * round_seconds_, longest_round);

  const Progress mine{held_, held_ ? held_->run : search_.frontier(), process::interrupted()};
  Progress last;
  for (const std::string& text : ranks_->all_gather(show(mine))) {
    auto progress = from_another_rank<Progress>(text);
    if (progress.interrupted) process::interrupt();
    if (progress.frontier && (!last.frontier || progress.frontier < last.frontier)) {
      last = std::move(progress);
    }
  }
  return last;
}

Totals SharedSearch::gather_totals() {
  Totals totals;
  for (const std::string& text : ranks_->gather(show(search_.totals()))) {
    totals.add(from_another_rank<Totals>(text));
  }
  return totals;
}

}  // namespace simcheck::detail::campaign
