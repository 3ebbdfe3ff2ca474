#!/usr/bin/env bash
# One cheap property of a vector of integers, in simcheck and in RapidCheck: cases a second on one
# worker at the same mean length, and the time to compile each file. All times are processor time.
# Usage: [CASES=1000000] [BUILD=folder] tools/bench/properties.sh
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../setup.sh"
require_packages jq
[ -n "${BUILD:-}" ] || build release sum_with_simcheck sum_with_rapidcheck
programs=${BUILD:-$root/build/release}
cases=${CASES:-1000000}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Prints the least processor seconds of three tries. The command's output goes to $scratch/out.
seconds() {
  local TIMEFORMAT='%U %S'
  for _ in 1 2 3; do
    { time "$@" >"$scratch/out" 2>/dev/null; } 2>&1
  done | awk '{ print $1 + $2 }' | sort -n | head -1
}

# row NAME SECONDS NUMBERS SOURCE
row() {
  local compile=(g++ -std=c++20 "-I$programs/include" "-I$root/include" -c -o /dev/null
    "$root/tools/bench/properties/$4")
  awk -v name="$1" -v seconds="$2" -v numbers="$3" -v cases="$cases" \
    -v plain="$(seconds "${compile[@]}" -O0)" -v optimised="$(seconds "${compile[@]}" -O2)" \
    'BEGIN { printf "| %s | %.1f | %.0f | %.2f | %.2f |\n", name, numbers / cases, cases / seconds, plain, optimised }'
}

echo '| Tester | Mean length | Cases a second | Seconds to compile, -O0 | -O2 |'
echo '|---|---|---|---|---|'
ours=$(seconds "$programs/sum_with_simcheck" check --seed 1 --jobs 1 --runs "$cases" --corpus "" --json)
numbers=$(jq '.counters.numbers' "$scratch/out")
row simcheck "$ours" "$numbers" with_simcheck.cpp

# RapidCheck's sizes go evenly up to max_size, and a length evenly up to the size.
max_size=$((4 * numbers / cases))
theirs=$(RC_PARAMS="seed=1 max_success=$cases max_size=$max_size" seconds "$programs/sum_with_rapidcheck")
row RapidCheck "$theirs" "$(cat "$scratch/out")" with_rapidcheck.cpp
