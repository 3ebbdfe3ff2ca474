#pragma once

#include <simcheck/core/systems/tasks/spawned_task.hpp>
