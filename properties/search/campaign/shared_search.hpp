#pragma once

#include <optional>
#include <vector>

#include <simcheck/properties/ranks/ranks.hpp>
#include <simcheck/properties/search/campaign/random_search.hpp>

namespace simcheck::detail::campaign {

/// A random search whose runs are shared among the options' ranks, if there are any. Failures come
/// in the order of their runs, and all ranks learn from all runs, so a campaign finds the same on
/// any number of ranks.
///
/// The first rank leads, with `next`, `ignore` and `finish`; the others `assist`. All search for a
/// moment at a time, and then meet to compare how far they have got.
class SharedSearch {
 public:
  /// `config` must outlive the search, and may change until the first call of `next`.
  SharedSearch(process::ForkServer& server, Config& config, const CampaignOptions& options);

  /// The next run that fails in a new way; nothing once the budget is spent.
  std::optional<UnconfirmedFailure> next();
  /// Searches past failures like this one.
  void ignore(const model::Failure& failure);

  /// Dismisses the other ranks, and adds up the runs of all.
  Totals finish();

  /// Returns once the leader has finished.
  void assist();

 private:
  /// What the leader says before all search on.
  struct Order {
    bool finish = false;
    std::vector<model::Failure> ignore;
    std::vector<model::Failure> known;
    SIMCHECK_FIELDS(finish, ignore, known)
  };

  /// What each rank says afterwards.
  struct Progress {
    std::optional<UnconfirmedFailure> failure;
    std::optional<std::uint64_t> next_run;  // The failure's run, if there is one.
    bool round_is_over = false;
    bool interrupted = false;
    SIMCHECK_FIELDS(failure, next_run, round_is_over, interrupted)
  };

  /// False if the order is to finish.
  bool pass_on_order();
  /// Gives the progress of the rank that is furthest behind.
  Progress search_for_a_moment();
  void begin_next_round();
  Totals gather_totals();

  ranks::Ranks alone_;
  ranks::Ranks* ranks_;
  Config* config_;
  CampaignOptions options_;  // With this rank's shard.
  RandomSearch search_;

  Order order_;
  std::optional<UnconfirmedFailure> held_;  // Until every earlier run, on every rank, has passed.
  double moment_seconds_ = 0.01;
};

}  // namespace simcheck::detail::campaign
