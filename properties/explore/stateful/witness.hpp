#pragma once

#include <span>
#include <vector>

#include <simcheck/properties/explore/stateful/block_expander.hpp>

// From a path through the search's states to an ordinary run.
namespace simcheck::detail::explore::stateful {

struct Path {
  std::size_t start = 0;  // Which of the problem's starts.
  std::vector<Branch> branches;
};

/// The record of the steps along a path.
run::Record record_of_path(const Problem& problem, const Path& path);

/// The record of the steps along a path, and then once round a cycle of the waiting graph.
run::Record record_of_lasso(const Problem& problem, const Path& path,
                            std::span<const WaitingGraph::Edge> cycle, VertexKeys& keys);

/// Takes ordinary runs along a path: one that ends there, and one for each step out of that state.
/// If the search died at that state, one of these dies too.
void rerun_around(const Problem& problem, const Path& path);

}  // namespace simcheck::detail::explore::stateful
