#pragma once

// Coroutines on a deterministic scheduler. docs/reference/tasks.md lists the public names.

#include <simcheck/core/systems/tasks/channel.hpp>
#include <simcheck/core/systems/tasks/shared_variable.hpp>
#include <simcheck/core/systems/tasks/spawn.hpp>
#include <simcheck/core/systems/tasks/sync.hpp>
#include <simcheck/core/systems/tasks/task_model.hpp>
#include <simcheck/core/systems/tasks/timing.hpp>
#include <simcheck/simcheck.hpp>
