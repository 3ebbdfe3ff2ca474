#pragma once

// This header has moved. It goes once nothing includes it.
#include <simcheck/properties/search/process/journal.hpp>

namespace simcheck::detail::search {
using namespace process;
}
