#!/usr/bin/env bash
# v1_samples.sh SIMCHECK: the files that release 1.0 wrote still open, whole.
simcheck=$1
# shellcheck source=tests/commands/expect.sh
source "$(dirname "$0")/../commands/expect.sh"
samples=$root/tests/frozen/v1_samples

for plan in "$samples"/*.plan; do
  digest="\"digest\":\"$(sed -n 's/^digest //p' "${plan%.plan}.record")\""
  expect 0 "$digest" "$simcheck" run "$plan" --json
  expect 0 "$digest.*\"exact\":true" "$simcheck" replay "${plan%.plan}.record" --json
  expect 0 "$digest" "$simcheck" resume "${plan%.plan}.snapshot" --json
done
expect 3 '"exact":true' "$simcheck" replay "$samples"/corpus/records/raft/*.record --json
expect 0 '1 record, 1 passed' "$simcheck" corpus check "$samples/corpus" --strict
