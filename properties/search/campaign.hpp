#pragma once

// This header has moved. It goes once nothing includes it.
#include <simcheck/core/kernel/base/thread_pool.hpp>
#include <simcheck/properties/search/campaign/campaign.hpp>
#include <simcheck/properties/search/registry.hpp>

namespace simcheck::detail::search {
using namespace campaign;
using namespace verdict;
using base::available_cores;
}  // namespace simcheck::detail::search
