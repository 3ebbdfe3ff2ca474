#pragma once

// Crash tests of unmodified storage code. Link simcheck::files, and see docs/guides/files.md.

#include <simcheck/core/systems/mount/crash_test.hpp>
#include <simcheck/disk.hpp>
#include <simcheck/simcheck.hpp>

#ifdef SIMCHECK_USE_THREADS
#include <simcheck/core/systems/mount/threaded_crash_test.hpp>
#else
namespace simcheck {

template <class Test>
class ThreadedCrashTest {
  static_assert(sizeof(Test) == 0,
                "simcheck: ThreadedCrashTest needs simcheck_use_threads(TARGET) in the "
                "CMakeLists.txt of this file's target");
};

}  // namespace simcheck
#endif
