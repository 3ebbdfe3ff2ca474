#!/usr/bin/env bash
# Each bug is found and its record replays in a new process, and each correct twin passes.
set -euo pipefail
programs=$(realpath "$1")
# shellcheck source=tests/commands/expect.sh
source "$(dirname "$0")/../../tests/commands/expect.sh"

# finds PROGRAM MODEL PATTERN [OPTION...]
finds() {
  expect 3 "$3" "$programs/$1" check "$2" --seed 1 --runs 10000 --jobs 1 "${@:4}"
  expect 3 "$3" "$programs/$1" replay corpus/records/"$2"/*.record
}

passes() { expect 0 passed "$programs/$1" check "$2" --seed 1 --runs "$3" --jobs 1; }

finds threads-pool pool-drains 'FAILED drained'
finds threads-philosophers main 'wait for each other: t. -> t. -> t. -> t.$' --set 'args=[3]'
expect 3 'FAILED deadlock' "$programs/threads-philosophers" explore main --preemptions 1 --corpus ""
expect 4 'more than --preemptions 0' "$programs/threads-philosophers" explore main --preemptions 0 --corpus ""
expect 3 'exits with status 2' "$programs/threads-philosophers" check --set 'args=[1]' --corpus ""

while read -r model property; do
  finds threads-planted "$model" "FAILED $property" --no-shrink
  passes threads-planted "$model-fixed" 100
done <<'END'
lost-update crash
unguarded-counter data-race
lock-order deadlock
lost-wakeup deadlock
wait-without-loop crash
wrong-waiter deadlock
double-checked data-race
reference-count double-free
freed-too-soon use-after-free
sleep-as-ordering crash
weak-swap-without-loop crash
livelock never-ends
work-stealing crash
aba crash
two-stores crash
END
expect 3 'FAILED deadlock' "$programs/threads-planted" explore lock-order --corpus ""
expect 0 passed "$programs/threads-planted" explore lock-order-fixed --corpus ""

[[ -x $programs/threads-libraries ]] || exit 0
finds threads-libraries leveldb-compact-range 'gets SIGSEGV' --no-shrink
finds threads-libraries counting-semaphore 'FAILED deadlock' --no-shrink
passes threads-libraries leveldb-without-errors 50
passes threads-libraries asio-strand 50
