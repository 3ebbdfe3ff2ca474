#pragma once

#include <string_view>

// The program's standard output and error. Losing output never stops a command, which may still
// have a record or a JUnit file to write, but it does keep the command from passing.
namespace simcheck::detail::commands {

/// Writes to standard output at once.
void print(std::string_view text);

/// Writes a line to standard error, after the program's name.
void complain(std::string_view message);

/// From now on only `print` reaches standard output. All else, such as what a model prints, goes to
/// standard error.
void reserve_standard_output();

/// Complains that some result could not be written.
void note_lost_output(std::string_view message);

bool output_was_lost();

}  // namespace simcheck::detail::commands
