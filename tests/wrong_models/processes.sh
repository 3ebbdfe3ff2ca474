#!/usr/bin/env bash
# Failures that a crash, a hang or the process itself could lose or distort.
# shellcheck source=tests/wrong_models/rows.sh
source "$(dirname "$0")/rows.sh"

# The first failure of a run is the one that is reported, and its record replays.
for how in fail-then-abort fail-then-abort-in-destructor fail-then-hang-in-destructor; do
  expect 3 'FAILED first' "$wrong" check unruly --seed 1 --jobs 1 --set how=$how --hang-time 0.3 --corpus $how
  expect 3 'FAILED first' "$wrong" replay $how/records/unruly/*.record --hang-time 0.3
done

# A slow step is not taken for the hang that follows it.
by_check 3 '^2 steps' unruly --set how=slow-then-hang --hang-time 1

# A record keeps the choices of a start that crashed.
expect 3 'FAILED crash' "$wrong" check unruly --seed 1 --jobs 1 --set how=abort-at-start --corpus start
expect 3 'FAILED crash' "$wrong" replay start/records/unruly/*.record

# simcheck's own work is no hang, and its own fault is no finding.
by_check 3 '^30000 steps' long --hang-time 0.2 --no-shrink --no-trace
by_check 3 '^1 step' many-choices --no-shrink --no-trace
by_check 1 'simcheck: internal error' unruly --set how=internal-error

# What the program drew as it started is not in a record.
expect 3 '^Nondeterministic' "$wrong" check salted --seed 1 --jobs 1 --corpus salted
[[ ! -e salted ]] || fail "a record that does not reproduce was saved"

# No command takes `exit(0)` for a pass, or lets a model spoil its JSON or move its files.
write_record() { printf 'SIMCHECK_RECORD 1\nmodel unruly\nplan how=%s\n- go\n- go\nend\n' "$1" >"$1.record"; }
write_record exit
write_record print
by_every_search 3 'FAILED crash: exit\(0\)' unruly --set how=exit
expect 3 'FAILED crash: exit\(0\)' "$wrong" replay exit.record
"$wrong" plan unruly --set how=exit >exit.plan
expect 3 'simcheck: the model called exit' "$wrong" run exit.plan
expect 0 '^a log line' "$wrong" replay print.record
expect 0 '^\{"model"' "$wrong" replay print.record --json
[[ $(wc -l <out) == 1 ]] || fail "standard output is not JSON alone"
mkdir inner && cd inner
"$wrong" plan unruly --set how=chdir >chdir.plan
expect 3 'FAILED stays' "$wrong" record chdir.plan chdir.record
expect 3 'FAILED stays' "$wrong" check unruly --seed 1 --set how=chdir
[[ -f chdir.record && -d corpus/records/unruly ]] || fail "a model's chdir moved a record"
