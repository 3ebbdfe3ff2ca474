#pragma once

#include <vector>

namespace simcheck::detail::threads {

/// A program that was not written for simcheck, with its start taken apart.
struct WholeProgram {
  using Constructor = void (*)(int, char**, char**);

  int (*main)(int, char**, char**) = nullptr;
  std::vector<Constructor> constructors;  // Of its instrumented files. They have not been run.
};

/// Stands in for the program's `main`, if `simcheck_use_threads(TARGET MAIN)` has linked it.
[[gnu::weak]] int test_whole_program(const WholeProgram& program, int argc, char** argv);

/// Only its address matters, which is null unless the program is linked with simcheck's commands.
[[gnu::weak]] void commands_are_linked();

}  // namespace simcheck::detail::threads
