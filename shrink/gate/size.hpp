#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <vector>

#include <simcheck/core/kernel/fields/shape.hpp>
#include <simcheck/core/kernel/fields/tree.hpp>
#include <simcheck/core/kernel/run/record.hpp>

namespace simcheck::detail::shrink::gate {

/// How far each part of a value is from its simplest, outermost and leftmost first. Compared as
/// words are in a dictionary, so that of [0 7] and [7 0] one is smaller and all seeds end at it.
using Ranks = std::vector<base::Uint128>;

/// What "smaller" means, the weightiest first.
struct RecordSize {
  /// The things of which fewer is better.
  [[nodiscard]] std::array<std::uint64_t, 6> counts() const {
    return {preemptions, steps, faults, plan_parts, unusual_answers, choice_parts};
  }

  /// What a replay costs, roughly.
  [[nodiscard]] std::uint64_t weight() const { return steps + plan_parts + choice_parts; }

  std::uint64_t preemptions = 0;
  std::uint64_t steps = 0;
  std::uint64_t faults = 0;
  std::uint64_t plan_parts = 0;
  Ranks plan_ranks;
  std::uint64_t unusual_answers = 0;  // The plain choices that a record shows.
  std::uint64_t choice_parts = 0;     // All answers, and all parts of drawn values.
  Ranks choice_ranks;

  // The rest favour records that read well, and that leave other passes something to delete.
  base::Uint128 argument_numbers = 0;
  std::uint64_t ages = 0;  // How many steps each action waited after its cause.
  base::Uint128 times = 0;
  base::Uint128 disorder = 0;  // Least when the lowest-numbered go first, so that seeds agree.

  friend auto operator<=>(const RecordSize&, const RecordSize&) = default;
};

RecordSize size_of(const run::Record& record, const fields::Shape& plan_shape);

/// One rank for each part of the tree.
Ranks ranks_of(const fields::Tree& tree);

/// Integers go 0, 1, -1, 2, -2 and so on, counted from the simplest in their range.
base::Uint128 rank_of_integer(base::Int128 offset);

/// Whole numbers come first, then those with the fewest digits, then infinities and NaNs.
base::Uint128 rank_of_real(double number);

/// The same within a real's bounds, where the number nearest to 0 comes before all others.
base::Uint128 rank_within(const fields::Tree& real, double number);

/// A hundredth or more. Smaller gains on a long record do not pay for its replays.
inline bool is_clear_gain(std::uint64_t weight, std::uint64_t before) {
  return weight < before && (before - weight) * 100 >= before;
}

}  // namespace simcheck::detail::shrink::gate
