#pragma once

// For code that was not written for simcheck: Clock, RandomBits, Executor and Stateful.

#include <simcheck/core/systems/adapters/clock.hpp>
#include <simcheck/core/systems/adapters/executor.hpp>
#include <simcheck/core/systems/adapters/random_bits.hpp>
#include <simcheck/core/systems/adapters/stateful.hpp>
#include <simcheck/simcheck.hpp>
