#!/usr/bin/env bash
# shellcheck source=tests/wrong_models/rows.sh
source "$(dirname "$0")/rows.sh"
[[ -x $wrong ]] || exit 77

by_every_search 3 't1 gets SIGSEGV on a null pointer' null-pointer
by_check 3 't1 overflows its stack' stack-overflow
by_every_search 3 't1 throws std::range_error \(too far\)' uncaught
by_every_search 3 'main calls std::terminate' unjoined
by_every_search 3 't1 exits with status 7' exit-status
by_every_search 3 'at byte 5 of a block of 5 bytes allocated at threads_programs.cpp' heap-overflow
by_every_search 3 't1 unlocks mutex #1, which main holds' unheld-mutex
by_every_search 3 'wait for each other: main -> main' relock
by_check 3 'FAILED never-ends' endless-poll --no-shrink

by_every_search 3 'FAILED data-race' race-in-memset
by_every_search 3 'two accesses to raised' spin-on-plain-flag
by_check 0 'passed' spin-on-plain-flag --set races=false

# A race that is let pass still has its effects.
by_every_search 3 'two accesses to balance' racy-update
by_every_search 3 'fails assert\(balance == 2\)' racy-update --set races=false
by_check 3 'fails assert\(balance == 2\)' racy-update --set 'suppress=[balance]'
by_check 3 'FAILED data-race' racy-update --set 'suppress=[something_else]'

by_check 4 'blocks in read at threads_programs.cpp:[0-9]+' blocking-read --runs 3
by_every_search 4 'blocks in poll at threads_programs.cpp:[0-9]+' blocking-poll

by_every_search 3 'FAILED ready-on-waking' tasks-spurious-wake
by_every_search 3 'FAILED deadlock' tasks-notify-any
by_every_search 0 'passed' tasks-default-rules

expect 1 'simcheck: .*simcheck_use_threads\(TARGET MAIN\)' "$(dirname "$wrong")/wrong-without-main" check
