#pragma once

#include <span>
#include <vector>

#include <simcheck/properties/explore/problem.hpp>
#include <simcheck/properties/explore/stateful/liveness.hpp>

// From a path through the search's states to an ordinary record.
namespace simcheck::detail::explore::stateful {

/// The record of the steps along `path` from the start, and then once round `cycle`.
run::Record record_of_path(const Problem& problem, std::span<const Branch> path,
                           std::span<const WaitingGraph::Edge> cycle = {});

/// Replays a record from scratch. If that does not fail as it says, the finding is marked as
/// nondeterministic. A crash is left to the caller, who can replay it in a worker.
search::Finding confirm(const model::ModelType& type, run::Record record);

}  // namespace simcheck::detail::explore::stateful
