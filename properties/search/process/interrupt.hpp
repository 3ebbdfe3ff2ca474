#pragma once

namespace simcheck::detail::process {

/// From now on the first Ctrl-C or SIGTERM only asks searches to stop, so that they can keep what
/// they have found. The second ends the program.
void catch_interrupts();

bool interrupted();

/// As if one of those had come.
void interrupt();

}  // namespace simcheck::detail::process
