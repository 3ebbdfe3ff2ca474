#pragma once

// Crash tests of unmodified storage code. Link simcheck::files, and see docs/files.md.

#include <simcheck/core/systems/mount/crash_test.hpp>
#include <simcheck/disk.hpp>
#include <simcheck/simcheck.hpp>
