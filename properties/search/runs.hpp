#pragma once

// This header has moved. It goes once nothing includes it.
#include <simcheck/properties/search/campaign/replays.hpp>
#include <simcheck/properties/search/campaign/runs.hpp>
#include <simcheck/properties/search/plans.hpp>

namespace simcheck::detail::search {
using namespace campaign;
}
