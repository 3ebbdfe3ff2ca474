#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <vector>

#include <simcheck/properties/search/campaign/campaign.hpp>
#include <simcheck/properties/search/campaign/requests.hpp>
#include <simcheck/properties/search/process/worker.hpp>

namespace simcheck::detail::campaign {

struct UnconfirmedFailure {
  std::uint64_t run = 0;
  model::Failure failure;

  SIMCHECK_FIELDS(run, failure)
};

/// Shares a campaign's runs among workers, and takes their results in the order of the runs, so
/// that nothing depends on how many workers there are or which is faster.
class RandomSearch {
 public:
  /// `options` must outlive the search.
  RandomSearch(process::ForkServer& server, Config config, const CampaignOptions& options);

  /// Searches on to the next run that fails in a new way; nothing once the budget is spent.
  /// After `pause_seconds` it gives nothing too, but its workers go on.
  std::optional<UnconfirmedFailure> next(std::optional<double> pause_seconds = {});

  /// The first run whose result is still to come; nothing once the budget is spent.
  [[nodiscard]] std::optional<std::uint64_t> frontier() const;

  /// Searches past failures like this one.
  void ignore(const model::Failure& failure);

  /// Of the runs up to the last unconfirmed, or of all once there are no more.
  [[nodiscard]] const Totals& totals() const { return totals_; }

 private:
  // Runs go by their place in this shard: 0, 1, 2 and so on.
  struct Span {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
  };

  struct Lane {
    explicit Lane(process::ForkServer& server) : worker(server) {}

    process::Worker worker;
    std::optional<Span> span;  // Empty while it is idle.
    process::Stopwatch since_sent;
    process::Stopwatch since_leak_check;
  };

  [[nodiscard]] std::uint64_t run_at(std::uint64_t place) const;
  [[nodiscard]] bool out_of_time() const;
  [[nodiscard]] bool has_seen(const model::Failure& failure) const;

  std::optional<Span> take_span();
  void send(Lane& lane, Span span, bool check_leaks);
  void hand_out_work();
  bool collect_one();
  void collect(Lane& lane);
  void collect_death(Lane& lane, Span span);
  std::optional<UnconfirmedFailure> merge(bool despite_gaps);
  void check_for_leaks();
  void report_progress() const;

  process::ForkServer* server_;
  Config config_;
  const CampaignOptions* options_;
  unsigned jobs_;
  std::uint64_t places_;

  std::list<Lane> lanes_;
  std::map<std::uint64_t, std::uint64_t> waiting_;  // Spans that no worker has: begin to end.
  std::map<std::uint64_t, BatchRequest::Reply> finished_;  // By their first place.
  std::uint64_t merged_ = 0;  // The places before it are in the totals.
  bool spent_ = false;
  std::uint64_t batch_size_ = 1;
  Totals totals_;
  std::vector<model::Failure> seen_;

  LeakCheck leaks_ = LeakCheck::afterwards;
  std::optional<UnconfirmedFailure>
      unexplained_leak_;        // While the run that caused it is being hunted.
  std::uint64_t furthest_ = 0;  // No worker has been given a place past this.
  std::uint64_t hunt_end_ = 0;

  double earlier_seconds_ = 0;  // Time between calls to `next` is not the search's.
  process::Stopwatch this_call_;
};

}  // namespace simcheck::detail::campaign
