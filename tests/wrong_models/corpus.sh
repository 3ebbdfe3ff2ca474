#!/usr/bin/env bash
# Looking after a corpus must never cost a regression test.
# shellcheck source=tests/wrong_models/rows.sh
source "$(dirname "$0")/rows.sh"

fixed=(env FIXED=1 "$wrong")

# After a fix and an update, the record still catches the bug, with no search to help it.
for seed in {1..10}; do
  expect 3 'FAILED alone' "$wrong" check counter --seed "$seed" --jobs 1 --no-shrink --corpus "$seed"
  expect 4 '1 diverged' "${fixed[@]}" corpus check --strict "$seed"
  expect 0 '1 updated' "${fixed[@]}" corpus update "$seed"
  expect 0 '1 passed' "${fixed[@]}" corpus check --strict "$seed"
  expect 3 'from a record' "$wrong" check counter --runs 0 --corpus "$seed"
done

# A property that only the bug states is no reason to delete its record.
expect 3 'FAILED unreachable' "$wrong" check unreachable --seed 1 --corpus kept
expect 0 '0 deleted' "${fixed[@]}" corpus prune --yes kept
expect 3 'FAILED unreachable' "$wrong" corpus check kept

# A record whose replay is cut off with its goal unmet shows no fix.
expect 3 'FAILED served' "$wrong" check waiter --seed 1 --corpus waiting
expect 4 '^inconclusive .* with served unmet' "${fixed[@]}" corpus check waiting
expect 4 'with served unmet' "${fixed[@]}" replay waiting/records/waiter/*.record

# Another program's records are left alone, and count for nothing.
mkdir 1/records/theirs
printf 'SIMCHECK_RECORD 1\nmodel theirs\nend\n' >1/records/theirs/one.record
expect 0 '1 passed, 1 foreign' "${fixed[@]}" corpus check --strict 1
expect 0 '0 deleted' "${fixed[@]}" corpus prune --yes 1
rm -r 1/records/counter
expect 4 'no record was checked' "$wrong" corpus check 1
expect 0 '1 deleted' "$wrong" corpus prune --yes --all 1

# A folder that is not a corpus has no records to pass.
expect 4 'no record was checked' "$wrong" corpus check 2/records
expect 4 'no record was checked' "$wrong" corpus check 2/records/counter

# Names that differ only outside ASCII have folders of their own.
expect 3 FAILED "$wrong" check zähler zühler --seed 1 --corpus names
[[ $(find names/records -mindepth 1 -type d | wc -l) == 2 ]] || fail "two models share a folder"
