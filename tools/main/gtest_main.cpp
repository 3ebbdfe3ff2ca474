#include <gtest/gtest.h>

#include <simcheck/properties/search/gtest/trap.hpp>
#include <simcheck/tools/commands/dispatch.hpp>

// A test program that also takes simcheck's commands, as in `my_test replay RECORD --state`.
int main(int argc, char** argv) {
  if (argc > 1 && argv[1][0] != '-') return simcheck::detail::commands::run_commands(argc, argv);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
