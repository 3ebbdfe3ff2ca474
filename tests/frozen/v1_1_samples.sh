#!/usr/bin/env bash
# v1_1_samples.sh BUILD_FOLDER: the files that release 1.1 wrote still open, whole.
programs=$1
# shellcheck source=tests/commands/expect.sh
source "$(dirname "$0")/../commands/expect.sh"
samples=$root/tests/frozen/v1_1_samples

digest="\"digest\":\"$(sed -n 's/^digest //p' "$samples/election.record")\""
expect 0 "$digest" "$programs/simcheck" run "$samples/election.plan" --json
expect 0 "$digest.*\"exact\":true" "$programs/simcheck" replay "$samples/election.record" --json
expect 0 "$digest" "$programs/simcheck" resume "$samples/election.snapshot" --json

# still_fails PROGRAM RECORD
still_fails() { expect 3 '"exact":true' "$programs/$1" replay "$samples/failures/$2.record" --json; }

still_fails round-trip drawn-value
still_fails wrong-clusters start
# A build with sanitizers has no real threads, and other processors have neither of these.
if [[ -x $programs/threads-planted && $(uname -m) == x86_64 ]]; then
  still_fails threads-planted threads
  still_fails simcheck crash-test
fi
