#pragma once

// SIMCHECK_TEST, which makes a model a GoogleTest test.

#include <simcheck/properties/search/gtest/gtest.hpp>
#include <simcheck/simcheck.hpp>
