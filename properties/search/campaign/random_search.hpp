#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <vector>

#include <simcheck/properties/search/campaign/campaign.hpp>
#include <simcheck/properties/search/campaign/requests.hpp>
#include <simcheck/properties/search/learning/learner.hpp>
#include <simcheck/properties/search/process/worker.hpp>

namespace simcheck::detail::campaign {

/// A run that failed, of which there is no record yet.
struct UnconfirmedFailure {
  std::uint64_t run = 0;
  learning::Route route;
  model::Failure failure;
  double slowest_step = 0;  // In seconds, of those that its worker saw end.

  SIMCHECK_FIELDS(run, route, failure, slowest_step)
};

/// Shares a campaign's runs among workers, and takes their results in the order of the runs, so
/// that nothing depends on how many workers there are or which is faster.
class RandomSearch {
 public:
  /// `config` and `options` must outlive the search.
  RandomSearch(process::ForkServer& server, const Config& config, const CampaignOptions& options);

  /// Searches on to the next run that fails in a new way. It gives nothing once the budget is spent
  /// or the round is over. After `pause_seconds` it gives nothing too, but its workers go on.
  std::optional<UnconfirmedFailure> next(std::optional<double> pause_seconds = {});

  /// The first run whose result is still to come; nothing once the budget is spent.
  [[nodiscard]] std::optional<std::uint64_t> next_run() const;

  /// Whether it can go on only in the next round of learning.
  [[nodiscard]] bool round_is_over() const;
  std::vector<learning::Observations> take_observations();
  /// `seen` is what all who share the campaign have observed in the round that is over.
  void next_round(const std::vector<learning::Observations>& seen);

  /// Searches past failures like this one.
  void ignore(const model::Failure& failure);

  /// Of the runs up to the last failure, or of all once there are no more.
  [[nodiscard]] const Totals& totals() const { return totals_; }

 private:
  // Runs go by their place in this shard: 0, 1, 2 and so on.
  struct Span {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
  };

  /// A worker, and the batch that it has.
  struct Job {
    explicit Job(process::ForkServer& server) : worker(server) {}

    process::Worker worker;
    std::optional<Span> span;  // Empty while it is idle.
    process::Stopwatch since_sent;
    process::Stopwatch since_leak_check;
  };

  [[nodiscard]] std::uint64_t run_at(std::uint64_t place) const;
  [[nodiscard]] std::uint64_t places_before(std::uint64_t run) const;
  [[nodiscard]] double seconds() const { return earlier_seconds_ + this_call_.seconds(); }
  [[nodiscard]] bool out_of_time() const;
  [[nodiscard]] bool has_seen(const model::Failure& failure) const;
  [[nodiscard]] UnconfirmedFailure failure_at(std::uint64_t place, model::Failure failure) const;

  void end_spare_time();
  std::optional<Span> take_span();
  void send(Job& job, Span span, bool check_leaks);
  void hand_out_work();
  bool collect_one();
  void collect(Job& job);
  void collect_death(Job& job, Span span);
  void start_leak_hunt(UnconfirmedFailure leak);
  std::optional<UnconfirmedFailure> merge(bool despite_gaps);
  void check_for_leaks();
  void report_progress() const;

  process::ForkServer* server_;
  const Config* config_;
  const CampaignOptions* options_;
  unsigned most_jobs_;
  bool isolated_;  // Each run needs a worker that has made no other.
  process::Timeout timeout_;

  // The budget.
  std::uint64_t places_;
  bool has_spare_time_;  // Until `least_seconds` have passed, there is no limit on places.
  bool spent_ = false;
  double earlier_seconds_ = 0;  // Time between calls to `next` is not the search's.
  process::Stopwatch this_call_;

  // Each place is waiting, with a job, finished or merged.
  std::map<std::uint64_t, std::uint64_t> waiting_;  // Spans, from their begin to their end.
  std::list<Job> jobs_;
  std::map<std::uint64_t, BatchRequest::Reply> finished_;  // By their first place.
  std::uint64_t merged_ = 0;                               // The places before it.
  std::uint64_t furthest_ = 0;                             // No job has had a place past this.
  std::uint64_t batch_size_ = 1;

  // What the merged runs have shown.
  Totals totals_;
  std::vector<model::Failure> seen_;
  learning::Learner learner_;
  std::vector<learning::Observations> observations_;  // Of the current round.

  LeakCheck leaks_ = LeakCheck::afterwards;
  std::optional<UnconfirmedFailure> unexplained_leak_;  // While the run that leaked is sought.
  std::uint64_t hunt_end_ = 0;
};

}  // namespace simcheck::detail::campaign
