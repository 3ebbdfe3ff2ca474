#pragma once

#include <simcheck/properties/explore/problem.hpp>

// The search over stored states.
//
// A state waits in the `Frontier` as packed bytes. A `BlockExpander` on each thread takes a block
// of them, and has its `Expander` try every step with the model's stepper. The successors go into a
// `Batch`, and those that are new to `Visited` join the frontier. The `Trail` remembers how each
// state was first reached, so that a failure can become a record (witness.hpp). Steps out of states
// with an unmet goal are kept in a `WaitingGraph`, which is searched for fair cycles at the end
// (liveness.hpp).
//
// `search_states` (passes.cpp) vets the model first, and decides how many passes it needs.
namespace simcheck::detail::explore::stateful {

/// One pass over the states, as the problem says to keep them. Throws explorable::Unsuitable if the
/// model's own stepper cannot do so.
ExploreReport search_once(const Problem& problem);

}  // namespace simcheck::detail::explore::stateful
