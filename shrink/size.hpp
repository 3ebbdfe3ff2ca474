#pragma once

#include <compare>
#include <cstdint>

#include <simcheck/core/kernel/fields/shape.hpp>
#include <simcheck/core/kernel/run/record.hpp>

namespace simcheck::detail::shrink {

/// What "smaller" means, the weightiest first.
struct RecordSize {
  std::uint64_t preemptions = 0;
  std::uint64_t steps = 0;
  std::uint64_t faults = 0;
  std::uint64_t plan_elements = 0;
  base::Uint128 plan_values = 0;
  std::uint64_t choices = 0;
  base::Uint128 choice_values = 0;

  // The rest favour records that read well, and that leave other passes something to delete.
  base::Uint128 argument_numbers = 0;
  std::uint64_t ages = 0;  // How many steps each action waited after its cause.
  base::Uint128 times = 0;
  base::Uint128 disorder =
      0;  // Least when the lowest-numbered go first, so that seeds agree more often.

  friend auto operator<=>(const RecordSize&, const RecordSize&) = default;
};

RecordSize size_of(const run::Record& record, const fields::Shape& plan_shape);

}  // namespace simcheck::detail::shrink
