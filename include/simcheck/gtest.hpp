#pragma once

// SIMCHECK_TEST, which makes a model a GoogleTest test.

#include <simcheck/properties/search/gtest.hpp>
#include <simcheck/simcheck.hpp>
