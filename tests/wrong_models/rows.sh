# shellcheck shell=bash
# Sourced by each script of rows, whose one argument is the folder of the built programs. It gives
# the script an empty working folder, `expect` from ../commands/expect.sh, and these:
#
#   $programs    that folder
#   $wrong       the program made from the script's own NAME.cpp
#
# In a row, STATUS is the exit code (3 failed, 4 inconclusive, 1 bad input, 2 bad usage), and PATTERN
# is an extended regular expression that must match a line of the output.
programs=$(cd "$1" && pwd)
wrong=$programs/wrong-$(basename "$0" .sh)
# shellcheck source=tests/commands/expect.sh
source "$(dirname "${BASH_SOURCE[0]}")/../commands/expect.sh"

# by_check STATUS PATTERN MODEL [OPTION...]
by_check() { expect "$1" "$2" "$wrong" check --seed 1 --jobs 1 --corpus "" "${@:3}"; }

# by_explore STATUS PATTERN MODEL [OPTION...]
by_explore() { expect "$1" "$2" "$wrong" explore --jobs 1 --corpus "" "${@:3}"; }

# by_every_search STATUS PATTERN MODEL [OPTION...]
by_every_search() {
  by_check "$@"
  by_explore "$@"
}
