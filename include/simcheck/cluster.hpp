#pragma once

// Nodes on a simulated network, with disks, clocks and faults. See docs/reference/clusters.md.

#include <simcheck/core/systems/cluster/cluster.hpp>
#include <simcheck/core/systems/cluster/scripted.hpp>
#include <simcheck/core/systems/cluster/streams.hpp>
#include <simcheck/simcheck.hpp>
