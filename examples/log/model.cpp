#include "crash_test.hpp"

SIMCHECK_MODEL(simcheck::CrashTest<wal::LogTest>, "log")
    .summary("A write-ahead log on std::ofstream, under crashes and disk errors");
