#pragma once

#include <functional>

namespace simcheck::detail::gtest {

/// What a program that has GoogleTest offers to the commands and to a fuzzer, which are compiled
/// without it. Both members are null in any other program.
struct Host {
  /// Runs a command as the body of a test, where expectations and death tests work.
  void (*run_as_test)(const std::function<void()>& command) = nullptr;

  /// Has failed expectations fail the step in progress, until the program ends.
  void (*trap_expectations)() = nullptr;
};

inline constinit Host host;

}  // namespace simcheck::detail::gtest
