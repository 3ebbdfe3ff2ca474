#!/usr/bin/env bash
# Searches that meet no failure, and have not shown enough to pass.
# shellcheck source=tests/wrong_models/rows.sh
source "$(dirname "$0")/rows.sh"

# Runs that were cut off with a goal unmet, however few.
by_check 4 'inconclusive: .* cut off at max_steps before done\(\) held' never-done
by_check 4 'inconclusive: every run was cut off' never-finished
by_check 4 'inconclusive: .* cut off at max_steps with served unmet' rare-goal --runs 3000
by_check 4 'inconclusive: .* cut off at max_steps with served unmet' livelock
by_check 0 'cut off at max_steps: 1000 runs' endless --no-learning
by_check 0 'cut off at max_steps' endless

# What was never stated, run or decided.
by_check 4 'inconclusive: answered was declared, and no run stated it' unstated-goal
by_check 0 'warning: no run stated a property' no-property
by_check 4 'inconclusive: no run took a step' idle
by_check 0 '^plan-alone: passed' plan-alone
by_check 4 'inconclusive: ioctl is not modelled' undecided
by_check 0 'warning: the model started real threads' real-threads --runs 20
by_check 4 'inconclusive: no run was checked' no-property --runs 0
by_check 4 'inconclusive: no run was checked' no-property --runs 3 --shard 5/5
by_check 4 'inconclusive: no run was checked' no-property --time 0.0000001
"$wrong" plan undecided >undecided.plan
expect 4 'inconclusive: ioctl is not modelled' "$wrong" run undecided.plan

# A known failure excuses itself alone.
mark_known() {
  expect 3 FAILED "$wrong" check "$1" --seed 1 --jobs 1
  sed -i '2a known for now' corpus/records/"$1"/*
}
mark_known known-early
expect 4 'inconclusive: every run ended at a known failure' "$wrong" check known-early --seed 1
mark_known known-throw
expect 0 'ended by a known failure: [0-9]+ runs' "$wrong" check known-throw --seed 1
expect 3 '^  a new bug' env NEW_BUG=1 "$wrong" check known-throw --seed 1

# A run without a plan takes no finding with it, and a plan that cannot be is bad usage.
by_check 3 'warning: [0-9]+ runs? found no valid plan' rare-plans --runs 20 --keep-going
by_check 2 'simcheck: rare-plans: impossible plan' rare-plans --set a=1

# What is lost on its way out has not passed, and does not hide a failure.
to_full_disk() { "$@" >/dev/full; }
to_closed_pipe() { (set +o pipefail; "$@" | true; exit "${PIPESTATUS[0]}"); }
check=("$wrong" check --seed 1 --jobs 1 --corpus "")
expect 1 'simcheck: cannot write to standard output' to_full_disk "${check[@]}" no-property --json
expect 3 'simcheck: cannot write to standard output' to_full_disk "${check[@]}" known-early
to_closed_pipe "${check[@]}" no-property --time 0.2 --junit piped.xml && fail "a closed pipe passed"
grep -q '<testcase' piped.xml || fail "a closed pipe lost the JUnit file"
by_check 3 'FAILED old' known-early --junit /proc/self/report.xml
