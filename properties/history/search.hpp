#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <simcheck/properties/history/problem.hpp>

namespace simcheck::detail::history {

struct OrderSearch {
  HistoryBudget budget;
  bool looks_ahead = false;
  /// Lets an optional call take effect any number of times. That is a far smaller search, in which
  /// only a failure means anything.
  bool repeats_optional = false;
};

struct OrderFound {
  Linearization::Verdict verdict = Linearization::Verdict::inconclusive;
  Order order;
  EventNumber reached = 0;  // Every call that returned before this was placed, on some path.
  std::uint64_t steps = 0;
  bool out_of_memory = false;
};

/// Wing and Gong's depth-first search for a linearization, with Lowe's memo of positions.
OrderFound find_order(std::span<const Call> calls, Semantics& semantics, OrderSearch search);

}  // namespace simcheck::detail::history
