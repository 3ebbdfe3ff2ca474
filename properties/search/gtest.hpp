#pragma once

// This header has moved. It goes once nothing includes it.
#include <simcheck/properties/search/gtest/gtest.hpp>

namespace simcheck::detail::search {
using namespace gtest;
}
