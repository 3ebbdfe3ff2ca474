#pragma once

// This header has moved. It goes once nothing includes it.
#include <simcheck/properties/search/campaign.hpp>
#include <simcheck/properties/search/campaign/summary.hpp>

namespace simcheck::detail::search {
using namespace campaign;
using namespace verdict;
}  // namespace simcheck::detail::search
