#!/usr/bin/env bash
# test.sh REPLAYER [SIMCHECK]: the planted parser bug, from finding to failing regression test.
# shellcheck source=tests/commands/expect.sh
source "$(dirname "$0")/../../tests/commands/expect.sh"
replayer=$1 simcheck=${2:-}
corpus="it's a corpus"
folder=$corpus/fuzz/canary
mkdir -p "$folder"
cp "$root"/fuzz/canary/seeds/* "$folder"

expect_finding() {
  expect 3 read_ticks_carelessly \
    "$simcheck" fuzz canary --corpus "$corpus" --seed 1 --jobs 1 --time 120 "$@"
}

"$replayer" "$folder" || fail "the seeds alone must pass"

if [[ -z $simcheck ]]; then
  printf 'jobs 0\njob 0' >"$folder/finding"
else
  # Deletions alone lead from this to the shortest failing input.
  printf 'SIMLAB_PLAN 1\nconfig 1 2 5\njobs 0\njob 7 10\njob 7 20\nend\n' >crash
  expect_finding --minimise crash
  findings=("$folder"/deadly-signal-*)
  [[ $(<"${findings[0]}") == $'jobs 0\njob 7' ]] || fail "not minimal: $(<"${findings[0]}")"
  rm "${findings[0]}"

  expect_finding
  expect_finding
  findings=("$folder"/deadly-signal-*)
  ((${#findings[@]} == 1)) || fail "finding it twice must add no second file"
  (($(wc -c <"${findings[0]}") <= 36)) || fail "not minimised: $(<"${findings[0]}")"
fi

if "$replayer" "$folder" 2>err; then fail "the finding must fail the replay"; fi
grep -q out_of_range err || fail "the replay failed for another reason"
