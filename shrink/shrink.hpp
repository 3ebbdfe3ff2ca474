#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <simcheck/core/kernel/fields/shape.hpp>
#include <simcheck/core/kernel/run/record.hpp>

namespace simcheck::detail::shrink {

/// Replays a candidate tolerantly, calm tail included, for at most `max_steps` steps. Returns what
/// really happened, or nothing if the plan is not valid.
using Runner = std::function<std::optional<run::Record>(const run::Record& candidate,
                                                        std::optional<std::uint64_t> max_steps)>;

struct Shrunk {
  run::Record record;
  std::vector<run::Record>
      others;  // The smallest example of each different failure met on the way.
  std::uint64_t candidates = 0;
  bool minimal = true;  // False if the budget ended first.

  SIMCHECK_FIELDS(record, others, candidates, minimal)
};

/// Makes a failing record as small as it can be while it fails in the same way. `failing` must be
/// the result of a run, since only that knows which steps are faults and preemptions.
Shrunk shrink(run::Record failing, const fields::Shape& plan_shape, const Runner& run,
              const std::function<bool()>& out_of_budget = {});

}  // namespace simcheck::detail::shrink
