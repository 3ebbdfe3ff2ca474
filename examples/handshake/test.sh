#!/usr/bin/env bash
# test.sh PROGRAM FUZZER: guidance reaches what a purely random search does not.
handshake=$1 fuzzer=$2
# shellcheck source=tests/commands/expect.sh
source "$(dirname "$0")/../../tests/commands/expect.sh"

expect 0 'passed after 100000 runs' "$handshake" check --seed 1 --runs 100000 --no-learning
expect 3 '^10 steps' "$handshake" fuzz handshake --seed 1 --runs 100000 --jobs 1
expect 3 '^10 steps, from a record' "$handshake" fuzz handshake --seed 2 --runs 100000

# A crash file that libFuzzer wrote by itself becomes the same record.
"$fuzzer" -seed=3 -runs=100000 -exact_artifact_path=crash >out 2>err && fail "the fuzzer found nothing"
expect 3 '^10 steps' "$handshake" fuzz handshake --minimise crash --corpus other
diff -r corpus other
