#pragma once

// Unmodified programs on the simulated network and disk; see docs/guides/programs.md.

#include <simcheck/core/systems/disk/disk.hpp>
#include <simcheck/core/systems/programs/programs.hpp>
#include <simcheck/core/systems/tasks/spawn.hpp>
#include <simcheck/core/systems/tasks/timing.hpp>
#include <simcheck/simcheck.hpp>
