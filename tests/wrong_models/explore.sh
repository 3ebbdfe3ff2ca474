#!/usr/bin/env bash
# Models that the model checker must not pass, and must give a record of.
# shellcheck source=tests/wrong_models/rows.sh
source "$(dirname "$0")/rows.sh"

# The model's code ends or stops the process, wherever it is.
for how in exit quick-exit finish actions check constructor destructor; do
  expect 3 'FAILED crash' "$wrong" explore misbehaves --set "how=$how" --corpus "$how"
  expect 3 'crash' "$wrong" replay "$how"/records/misbehaves/*.record
done
by_explore 3 'FAILED crash' misbehaves --set how=exit --search rerun
by_explore 3 'FAILED crash' misbehaves --set how=exit --search depth
by_explore 3 'FAILED hang' misbehaves --set how=hang --hang-time 0.2 --no-shrink
by_explore 3 'FAILED exception' misbehaves --set how=memory

# What it prints, and where it goes, are its own affair.
[[ $("$wrong" explore misbehaves --set how=print --json) == '{"model"'* ]] || fail 'printing spoiled --json'
expect 3 'FAILED moved' "$wrong" explore misbehaves --set how=chdir --corpus here
[[ -d here/records/misbehaves ]] || fail 'chdir moved the corpus'

by_explore 4 'no run took a step' misbehaves --set how=idle
by_explore 0 'warning: .*real threads' misbehaves --set how=threads

for by in integer fault fault-action rare-flip start pointer; do
  by_explore 2 'simcheck: .* missing from a field list' unlisted --set "by=$by"
done

# States that differ only in the time.
by_explore 3 'FAILED stamp-fits' ticker --set flaw=node-reads-clock
by_explore 3 'FAILED in-time' ticker --set flaw=check-reads-clock
by_explore 0 'with absolute times' ticker --set flaw=check-reads-clock --set horizon=100
for flaw in node-reads-clock check-reads-clock; do
  by_explore 4 'reads a clock' ticker --set "flaw=$flaw" --set timing=asynchronous --set horizon=100
done
by_explore 3 'FAILED small' counter --set kind=clock
by_explore 0 'passed after all 1 states' ticker

by_every_search 3 'FAILED ids-differ' ticker --set flaw=clashing-ids
by_explore 3 'FAILED ids-differ' ticker --set flaw=clashing-ids --search rerun
by_explore 4 'settles' ticker --set flaw=unstated-goal

# Cycles, long and fair.
expect 3 'FAILED arrives' "$wrong" explore counter --set size=1001 --corpus long
expect 3 'arrives' "$wrong" replay long/records/counter/*.record
by_explore 3 'FAILED arrives' counter --set kind=coin
by_explore 0 'passed after all 4 states' counter --set kind=fair-coin
by_explore 3 'FAILED arrives' counter --set kind=useless-fair-coin

# A bound is named in the verdict.
by_explore 0 'passed within its bounds after 6 states' counter --set kind=endless --set bound=10
by_explore 0 'passed within its bounds' counter --set kind=endless --set bound=10 --search rerun
by_explore 0 'passed within its bounds after 6 states' ticker --set flaw=endless
