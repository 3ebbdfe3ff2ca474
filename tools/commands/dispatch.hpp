#pragma once

namespace simcheck::detail::commands {

/// The whole of a program: runs the command that the arguments name, and returns its exit code.
int run_commands(int argc, const char* const* argv);

}  // namespace simcheck::detail::commands
