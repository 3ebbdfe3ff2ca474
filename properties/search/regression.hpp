#pragma once

// This header has moved. It goes once nothing includes it.
#include <simcheck/properties/search/corpus/regression.hpp>
#include <simcheck/properties/search/verdict/finding.hpp>

namespace simcheck::detail::search {
using namespace corpus;
using namespace verdict;
using namespace process;
using namespace campaign;
}  // namespace simcheck::detail::search
