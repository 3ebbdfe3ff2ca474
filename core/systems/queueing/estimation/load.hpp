#pragma once

#include <string>
#include <vector>

#include <simcheck/core/systems/queueing/network/layout.hpp>

namespace simcheck::queueing::detail::estimation {

/// A warning for each station that the traffic equations show to be offered at least as much work
/// as it can do. Flows that they cannot follow count as 0, so silence proves nothing.
std::vector<std::string> overload_warnings(const Layout& layout);

}  // namespace simcheck::queueing::detail::estimation
