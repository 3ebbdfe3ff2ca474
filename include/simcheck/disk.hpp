#pragma once

// A simulated disk that loses what was not synced. See docs/concepts/disk.md.

#include <simcheck/core/systems/disk/disk.hpp>
