#pragma once

// This header has moved. It goes once nothing includes it.
#include <simcheck/properties/search/campaign/investigation.hpp>
#include <simcheck/properties/search/verdict/finding.hpp>

namespace simcheck::detail::search {
using namespace campaign;
using namespace verdict;
using namespace process;
}  // namespace simcheck::detail::search
