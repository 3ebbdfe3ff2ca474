#!/usr/bin/env bash
# GoogleTest's features within a model, and mistakes in a test program's flags.
# shellcheck source=tests/wrong_models/rows.sh
source "$(dirname "$0")/rows.sh"

# as_test STATUS PATTERN MODEL [FLAG...]
as_test() { expect "$1" "$2" "$wrong" --gtest_filter="$3.search" --simcheck_jobs=1 "${@:4}"; }
export SIMCHECK_SEED=1 SIMCHECK_RUNS=3

# A mock's expectations are checked when a run has come to its end, and not before.
as_test 0 'mocked: passed' mocked
as_test 1 '^3 steps' unmet
by_check 3 'FAILED expectation' unmet
by_every_search 0 'mocked: passed' mocked

as_test 0 'SKIPPED \] skips.search' skips
by_check 4 'inconclusive: a step called GTEST_SKIP: no backend' skips
# The test itself then stops at its one failure, as that flag asks, and so ends by SIGTRAP.
ulimit -c 0
as_test 133 'FAILED expectation' fails --gtest_break_on_failure
as_test 1 '^Nondeterministic' salted --simcheck_runs=1000

for style in fast threadsafe; do
  as_test 0 'dies: passed' dies --gtest_death_test_style=$style
  as_test 1 'failed to die' survives --gtest_death_test_style=$style
  expect 1 'failed to die' "$wrong" --gtest_filter='PlainDeathTest.*' --gtest_death_test_style=$style
done
by_check 0 'dies: passed' dies --runs 3

as_test 0 'after 50 runs' mocked --simcheck_runs 50
as_test 1 'unknown flag .*--simcheck_rnus' mocked --simcheck_rnus=50
as_test 1 'simcheck_runs needs a value' mocked --simcheck_runs
