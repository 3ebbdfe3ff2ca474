#pragma once

// This header has moved. It goes once nothing includes it.
#include <simcheck/properties/search/corpus/corpus.hpp>

namespace simcheck::detail::search {
using namespace corpus;
using namespace verdict;
}  // namespace simcheck::detail::search
namespace simcheck::detail::verdict {
using corpus::keep;
}
