#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include <simcheck/properties/search/learning/observations.hpp>

// How `check` learns as it goes, so that two unlikely events cost their sum and not their product.
//
// Each step of a run has a few features (features.hpp): which way it moved the small fields of the
// state, what came before it, which counters it raised. A feature is hashed to a `Cell`. For every
// cell the `Learner` keeps one `Prefix` of a run that reached it, preferring one that is short and
// holds other rare events too. Half of the later runs repeat such a prefix, mostly that of a cell
// which few runs have reached, and then go on with fresh chance. The rest stay purely random.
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
  struct Knowledge {
    std::uint64_t runs = 0;
    std::uint64_t random_runs = 0;
    Prefix prefix;  // It has no steps until a run that reached the cell has gone on.
    std::int32_t score = INT32_MIN;
    double tries = 0;  // Runs that went on from this prefix.
    double all_tries = 0;
  };

  struct Summit {
    Peak peak;
    Prefix prefix;
  };

  void learn_cells(const std::vector<Observations>& seen);
  void learn_peaks(const std::vector<Observations>& seen);
  [[nodiscard]] Prefix prefix_of(std::uint64_t run, std::uint64_t steps) const;
  [[nodiscard]] std::uint8_t surprise_of(const Knowledge& cell) const;
  [[nodiscard]] double promise_of(const Knowledge& cell) const;
  std::vector<Prefix> choose_prefixes(std::uint64_t runs);

  std::uint64_t seed_;
  std::vector<Round> rounds_;
  std::uint64_t random_runs_ = 0;
  std::map<Cell, Knowledge> cells_;
  std::map<std::uint64_t, Summit> summits_;  // By the key of the name.
  std::vector<CellRating> ratings_;
};

}  // namespace simcheck::detail::learning
