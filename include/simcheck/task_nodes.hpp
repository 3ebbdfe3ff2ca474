#pragma once

// A cluster's nodes, written as coroutines. docs/reference/task-nodes.md lists the public names.

#include <simcheck/cluster.hpp>
#include <simcheck/core/systems/task_nodes/task_node.hpp>
#include <simcheck/tasks.hpp>
