#pragma once

// This header has moved. It goes once nothing includes it.
#include <simcheck/properties/schedulers/pct.hpp>

namespace simcheck::detail::search {
using schedulers::PctScheduler;
}
