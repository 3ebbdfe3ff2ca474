#pragma once

// A simulated disk that loses what was not synced. See docs/disk.md.

#include <simcheck/core/systems/disk/disk.hpp>
