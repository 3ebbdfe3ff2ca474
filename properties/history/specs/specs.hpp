#pragma once

// The built-in sequential specifications.

#include <simcheck/properties/history/specs/counter.hpp>
#include <simcheck/properties/history/specs/key_value.hpp>
#include <simcheck/properties/history/specs/lock.hpp>
#include <simcheck/properties/history/specs/queue.hpp>
#include <simcheck/properties/history/specs/register.hpp>
#include <simcheck/properties/history/specs/set.hpp>
