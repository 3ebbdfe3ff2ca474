#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include <simcheck/properties/search/learning/observations.hpp>

// How `check` learns as it goes, so that two unlikely events cost their sum and not their product.
//
// Each step of a run has a few features (features.hpp): which way it moved the small fields of the
// state, what came before it, which counters it raised. A feature is hashed to a `Cell`. For every
// cell the `Learner` keeps one short `Prefix` of a run that reached it. Half of the later runs
// repeat such a prefix, mostly that of a cell which few runs have reached, and then go on with
// fresh chance.
//
// Runs are made in rounds. A round's `Router` is fixed before it begins, and workers send back
// `Observations` (observer.hpp), which take effect only when the round has ended. The boundaries of
// rounds depend on run numbers alone, so each run is the same on any number of workers.
namespace simcheck::detail::learning {

class Learner {
 public:
  /// If it is not `enabled`, there is one endless round of purely random runs.
  Learner(std::uint64_t seed, bool enabled);

  /// The first run that is not in an earlier round or the current one.
  [[nodiscard]] std::uint64_t round_end() const { return rounds_.back().end; }

  /// The runs of one round, which must have begun.
  struct Round {
    std::uint64_t end = 0;
    Router router;
  };
  [[nodiscard]] const Round& round_of(std::uint64_t run) const;

  /// For the observers of the current round.
  [[nodiscard]] const std::vector<CellRating>& ratings() const { return ratings_; }

  /// Takes all that was seen in the current round, and begins the next.
  void next_round(const std::vector<Observations>& seen);

 private:
  /// What is known of a cell.
  struct Knowledge {
    std::uint64_t runs = 0;
    std::uint64_t random_runs = 0;
    Prefix prefix;           // It has no steps until a run that reached the cell has gone on.
    std::uint64_t cost = 0;  // Of the prefix.
    double tries = 0;        // Runs that went on from this prefix.
    double all_tries = 0;    // The same, with those from the cell's earlier prefixes.
  };

  /// The highest peak so far, and the way there.
  struct Summit {
    Peak peak;
    Prefix prefix;
  };

  void learn_cells(const std::vector<Observations>& seen);
  void learn_peaks(const std::vector<Observations>& seen);
  [[nodiscard]] Prefix prefix_of(std::uint64_t run, std::uint64_t steps) const;
  [[nodiscard]] bool is_resting() const;
  static double promise_of(const Knowledge& cell);
  std::vector<Prefix> choose_prefixes(std::uint64_t runs);

  std::uint64_t seed_;
  std::vector<Round> rounds_;
  std::map<Cell, Knowledge> cells_;
  std::map<std::uint64_t, Summit> summits_;  // By the key of the name.
  std::vector<CellRating> ratings_;
  std::uint64_t short_runs_ = 0;
  std::uint64_t long_runs_ = 0;
};

}  // namespace simcheck::detail::learning
