#pragma once

// The built-in sequential specifications.

#include <simcheck/properties/history/counter.hpp>
#include <simcheck/properties/history/key_value.hpp>
#include <simcheck/properties/history/lock.hpp>
#include <simcheck/properties/history/queue.hpp>
#include <simcheck/properties/history/register.hpp>
#include <simcheck/properties/history/set.hpp>
