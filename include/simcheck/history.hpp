#pragma once

// Histories of operations, and whether they are linearizable. See docs/concepts/linearizability.md.

#include <simcheck/properties/history/linearizable.hpp>
#include <simcheck/properties/history/specs/specs.hpp>
