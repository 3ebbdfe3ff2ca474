// What release 1.1 promises of real threads. The macros and CMake functions need an
// instrumented program, so examples/threads and properties/suites/threads hold them to it.

#include <gtest/gtest.h>

#include <simcheck/threads.hpp>

namespace v1_1_threads {

TEST(V11Threads, TheOptionsKeepTheirNamesTheirOrderAndTheirDefaults) {
  const simcheck::ThreadOptions usual;
  const simcheck::ThreadOptions spelt_out = {.args = {},
                                             .races = true,
                                             .suppress = {},
                                             .spurious = 2,
                                             .early_sleep_ms = 2000,
                                             .early_timeout_ms = 500,
                                             .max_steps = 10000,
                                             .cpus = 4};
  EXPECT_TRUE(simcheck::to_value(usual) == simcheck::to_value(spelt_out));
}

#ifndef SIMCHECK_THREADS
#error "<simcheck/threads.hpp> defines SIMCHECK_THREADS"
#endif

}  // namespace v1_1_threads
