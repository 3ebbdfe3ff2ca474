#pragma once

// Universes of actors, which run on any number of threads. See docs/parallel.md.

#include <simcheck/core/systems/parallel/process.hpp>
#include <simcheck/core/systems/parallel/shared.hpp>
#include <simcheck/properties/search/universes.hpp>
#include <simcheck/simcheck.hpp>
