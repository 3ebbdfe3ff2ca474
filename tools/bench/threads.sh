#!/usr/bin/env bash
# Real threads: runs a second beside native threads and ThreadSanitizer, the cost of a step among
# many threads, and the runs that each bug takes to find.
#
#     tools/bench/threads.sh [speed|scale|bugs|twins]...
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../setup.sh"
require_packages jq
bin=${SIMCHECK_BIN:-$root/build/release}
[[ -n ${SIMCHECK_BIN:-} ]] ||
  build release bench-threads bench-threads-native bench-threads-tsan threads-planted threads-libraries
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# seconds COMMAND... prints how long it takes on one core, and leaves its output in $scratch/out.
seconds() {
  local TIMEFORMAT=%R
  { time taskset -c 0 "$@" >"$scratch/out" 2>&1; } 2>&1
}

# Learning is off, since it stops some runs early.
speed() {
  local ours native sanitized
  ours=$(seconds "$bin/bench-threads" check --set 'args=[4 25 1]' --runs 20000 --seed 1 --jobs 1 --corpus "" \
    --no-learning)
  native=$(seconds "$bin/bench-threads-native" 4 25 5000)
  sanitized=$(seconds setarch -R "$bin/bench-threads-tsan" 4 25 500)
  awk -v o="$ours" -v n="$native" -v s="$sanitized" 'BEGIN {
    o = 20000 / o; n = 5000 / n; s = 500 / s
    printf "runs/s: simcheck %.0f, native %.0f (%.1fx), ThreadSanitizer %.0f (%.1fx)\n", o, n, o / n, s, o / s
  }'
}

scale() {
  local threads taken
  for threads in 10 1000; do
    taken=$(seconds "$bin/bench-threads" check --set "args=[$threads 25 1]" --set max_steps=1000000 \
      --runs $((100000 / threads)) --seed 1 --jobs 1 --corpus "" --json --no-learning)
    jq -r --arg n "$threads" --argjson s "$taken" \
      '"\($n) threads: \($s * 1e9 / .events | round) ns a step"' "$scratch/out"
  done
}

# campaigns PROGRAM MODEL searches on 20 seeds, and replays the last record 100 times.
# Each try at shrinking an endless spin takes half a million operations, hence the limit.
campaigns() {
  local seed runs=() most=0 found=0 replays=0 preemptions
  for seed in {1..20}; do
    rm -rf "$scratch/corpus"
    "$1" check "$2" --seed "$seed" --runs 10000 --jobs 1 --corpus "$scratch/corpus" --json --shrink-time 3 \
      >"$scratch/out" 2>/dev/null && continue
    found=$((found + 1))
    runs+=("$(jq .runs "$scratch/out")")
    preemptions=$("$1" replay "$scratch"/corpus/records/*/*.record | grep -c ': preempted' || true)
    ((preemptions <= most)) || most=$preemptions
  done
  for _ in {1..100}; do
    "$1" replay "$scratch"/corpus/records/*/*.record >/dev/null 2>&1 || (($? != 3)) || replays=$((replays + 1))
  done
  jq -rs --arg name "$2" --arg rest "at most $most preemptions, $replays of 100 replays" --arg found "$found" \
    '"\($name): \($found) of 20 seeds, \(add / length | round) runs on average, \(max) at worst, \($rest)"' <<<"${runs[*]}"
}

twin_names() { "$bin/threads-planted" list | grep -oE '^[a-z-]+-fixed'; }

bugs() {
  local twin
  for twin in $(twin_names); do campaigns "$bin/threads-planted" "${twin%-fixed}"; done
  campaigns "$bin/threads-libraries" leveldb-compact-range
  campaigns "$bin/threads-libraries" counting-semaphore
}

twins() {
  local twin
  for twin in $(twin_names); do
    "$bin/threads-planted" check "$twin" --runs 100000 --seed 1 --corpus "" | sed -n 1p
  done
}

(($#)) || set -- speed scale bugs twins
for part; do "$part"; done
