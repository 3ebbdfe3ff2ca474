#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include <simcheck/properties/search/learning/route.hpp>

// What passes between the learner and the workers that observe runs for it.
namespace simcheck::detail::learning {

/// The sorts of feature, which features.cpp explains.
enum class Sort : std::uint8_t { change, value, standing, order, cause, count };
inline constexpr std::size_t sort_count = 6;

/// A feature, hashed into its sort's part of a table. The examples reach a few thousand of a sort
/// at most, so few share a cell.
using Cell = std::uint16_t;
inline constexpr std::size_t cells_of_a_sort = 8192;
inline constexpr std::size_t cell_count = sort_count * cells_of_a_sort;

/// What the learner knew of a cell as the round began.
struct CellRating {
  Cell cell = 0;
  std::uint64_t cost_to_beat = 0;  // It wants to hear of a prefix that costs less than this.

  SIMCHECK_FIELDS(cell, cost_to_beat)
};

/// How often some runs reached a cell, and the cheapest prefix that did so if it beat the rating.
struct Visit {
  Cell cell = 0;
  std::uint32_t runs = 0;
  std::uint32_t random_runs = 0;
  std::uint64_t run = 0;
  std::uint64_t steps = 0;  // 0 if there is no such prefix.
  std::uint64_t cost = 0;   // Its steps, with each fault counted as several.

  SIMCHECK_FIELDS(cell, runs, random_runs, run, steps, cost)
};

/// The first step at which a run reached its highest value for a name given to `Check::maximise`.
struct Peak {
  Word name;
  std::int64_t value = 0;
  std::uint64_t run = 0;
  std::uint64_t steps = 0;

  /// Ties go to the shorter prefix, then to the earlier run.
  [[nodiscard]] bool beats(const Peak& other) const {
    return std::tie(value, other.steps, other.run) > std::tie(other.value, steps, run);
  }

  SIMCHECK_FIELDS(name, value, run, steps)
};

/// What was seen in some runs of one round. The learner makes the same of them in any order and any
/// grouping, which is why findings do not depend on the number of workers.
struct Observations {
  std::vector<Visit> visits;
  std::vector<Peak> peaks;

  // Of the observed runs that repeated no prefix.
  std::uint64_t short_runs = 0;
  std::uint64_t long_runs = 0;  // They went on after the observer had stopped.

  SIMCHECK_FIELDS(visits, peaks, short_runs, long_runs)
};

}  // namespace simcheck::detail::learning
