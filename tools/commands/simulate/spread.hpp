#pragma once

#include <optional>

#include <simcheck/core/systems/queueing/estimation/experiment.hpp>
#include <simcheck/properties/ranks/ranks.hpp>

namespace simcheck::detail::commands {

/// Shares out the replications, with the same results on any number of ranks. Only rank 0 gets the
/// results, or the InputError of the first replication that has one.
std::optional<queueing::Results> replicate_on(
    ranks::Ranks& ranks, const queueing::detail::estimation::Experiment& experiment);

}  // namespace simcheck::detail::commands
