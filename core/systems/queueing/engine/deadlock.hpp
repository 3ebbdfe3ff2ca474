#pragma once

#include <string>
#include <vector>

#include <simcheck/core/systems/queueing/engine/simulation.hpp>

namespace simcheck::queueing::detail::engine {

/// Who waits for whom, a sentence each, among the jobs and tokens that can never move again. While
/// events are still scheduled, it finds only stations that block each other.
std::vector<std::string> find_deadlock(const Simulation& simulation);

}  // namespace simcheck::queueing::detail::engine
