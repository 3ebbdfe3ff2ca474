#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <simcheck/core/systems/programs/os/machine.hpp>

namespace simcheck::detail::programs {

/// Whether a word is NAME=VALUE.
bool is_assignment(std::string_view word);

/// The programs that a command starts. It is split into words as a shell would, variables may be
/// set before the program's name, and `&` parts one program from the next. A command with any other
/// syntax of the shell's is given to /bin/sh. Throws InputError if a program cannot be run.
std::vector<os::Launch> launches_of(const std::string& command,
                                    const std::vector<std::string>& environment);

}  // namespace simcheck::detail::programs
