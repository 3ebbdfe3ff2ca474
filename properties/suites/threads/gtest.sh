#!/usr/bin/env bash
# Takes existing GoogleTest tests from a failure to a record, and on to its replay.
set -euo pipefail
program=$(realpath "$1")
# shellcheck source=tests/commands/expect.sh
source "$(dirname "$0")/../../../tests/commands/expect.sh"
export SIMCHECK_SEED=1 SIMCHECK_JOBS=1

expect 0 'PASSED  \] 1 test' "$program" --gtest_filter='Right.*'
expect 1 'Replay: .*--gtest_filter=Wrong.AnExpectationFailsOnAnotherThread' "$program" --gtest_filter='Wrong.*'
expect 1 '^failed .*\.record' "$program" --gtest_filter='Wrong.*'
expect 1 'FAILED expectation' "$program" --gtest_filter='registered.*'
expect 3 'FAILED expectation' "$program" check registered --corpus ""
