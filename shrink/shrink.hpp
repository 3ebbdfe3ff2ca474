#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <simcheck/core/kernel/fields/shape.hpp>
#include <simcheck/core/kernel/run/record.hpp>

// The shrinker makes a failing record as small as it can be while it fails in the same way.
//
// A *pass* proposes candidates, which are edited copies of the best record so far. The *gate*
// replays each through a Runner, and keeps what really happened if that fails alike and is smaller.
// So a pass cannot make a record wrong, only waste time, and it needs to know nothing of the model.
// shrink.cpp orders the passes in tiers, cheap and large wins first, and starts again from the
// first tier whenever one gains something.
//
//   gate/      the gate, what "smaller" means, and a record's values as editable trees
//   steps/     passes that delete, reorder and recast steps
//   choices/   passes on values: those that steps chose or drew, and those in the plan
//   plans/     passes that change the plan and the steps together
namespace simcheck::detail::shrink {

/// Replays a candidate tolerantly, calm tail included, for at most `max_steps` steps. Returns what
/// really happened, or nothing if the plan is not valid.
using Runner = std::function<std::optional<run::Record>(const run::Record& candidate,
                                                        std::optional<std::uint64_t> max_steps)>;

/// Gives simpler plans that the model's own generator can make, one at a call, and is told whether
/// the one before was kept. After it has returned nothing, it starts again.
using GeneratedPlans = std::function<std::optional<Value>(bool last_was_kept)>;

struct Shrunk {
  run::Record record;
  std::vector<run::Record> others;  // The smallest example of each different failure on the way.
  std::uint64_t candidates = 0;
  bool minimal = true;  // False if the budget ended first, or the record was too long to finish.

  SIMCHECK_FIELDS(record, others, candidates, minimal)
};

/// `failing` must be the result of a run, since only that knows which steps are faults and
/// preemptions. With `generated_plans`, the plan is never edited: it is only exchanged for those.
Shrunk shrink(run::Record failing, const fields::Shape& plan_shape, const Runner& run,
              const std::function<bool()>& out_of_budget = {},
              const GeneratedPlans& generated_plans = {});

}  // namespace simcheck::detail::shrink
