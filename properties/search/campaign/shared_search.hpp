#pragma once

#include <optional>
#include <vector>

#include <simcheck/properties/ranks/ranks.hpp>
#include <simcheck/properties/search/campaign/random_search.hpp>

namespace simcheck::detail::campaign {

/// A random search whose runs are shared among the options' ranks, if there are any. Sightings come
/// in the order of their runs, so a campaign finds the same on any number of ranks.
///
/// The first rank leads, with `next`, `ignore` and `finish`; the others `assist`. All search in
/// rounds, and after each they compare how far they have got.
class SharedSearch {
 public:
  SharedSearch(process::ForkServer& server, Config config, const CampaignOptions& options);

  /// As in RandomSearch.
  std::optional<UnconfirmedFailure> next();
  void ignore(const model::Failure& failure);

  /// Dismisses the other ranks, and adds up the runs of all.
  Totals finish();

  /// Returns once the leader has finished.
  void assist();

 private:
  /// The leader's word before a round.
  struct Order {
    bool finish = false;
    std::vector<model::Failure> ignore;
    SIMCHECK_FIELDS(finish, ignore)
  };

  /// A rank's word after a round.
  struct Progress {
    std::optional<UnconfirmedFailure> unconfirmed;
    std::optional<std::uint64_t> frontier;  // The unconfirmed's run, if there is one.
    bool interrupted = false;
    SIMCHECK_FIELDS(unconfirmed, frontier, interrupted)
  };

  /// False if the order is to finish.
  bool pass_on_order();
  /// Gives the progress of the rank that is furthest behind.
  Progress search_a_round();
  Totals gather_totals();

  ranks::Ranks alone_;
  ranks::Ranks* ranks_;
  CampaignOptions options_;  // With this rank's shard.
  RandomSearch search_;

  Order order_;
  std::optional<UnconfirmedFailure>
      held_;  // Until every earlier run, on every rank, is known to pass.
  double round_seconds_ = 0.01;
};

}  // namespace simcheck::detail::campaign
