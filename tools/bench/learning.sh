#!/usr/bin/env bash
# The events that `check` takes to find the rarer planted bugs, with learning and without. Figures
# are medians over the seeds. A search that misses counts with the events that it spent.
# Usage: [SEEDS=20] [LIMIT=30] tools/bench/learning.sh [MODEL:BUG...]
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../setup.sh"
require_packages jq
build release simcheck
bugs=("$@")
(($# > 0)) || bugs=(raft:counts-vote-twice raft:forgets-vote raft:figure-8 epoch-first:epoch-first
  vr:longest-log vr:truncates-early vr:forgets-view)

# cell MODEL:BUG [OPTION...]
cell() {
  local seed
  for seed in $(seq "${SEEDS:-20}"); do
    "$root/build/release/simcheck" check "${1%:*}" --bug "${1#*:}" --seed "$seed" --time "${LIMIT:-30}" \
      --corpus "" --no-shrink --json --no-trace "${@:2}" || (($? == 3))
  done | jq -rs '"\(map(.events) | sort | .[length / 2 | floor])"
    + " | \(map(select(.verdict == "failed")) | length) of \(length)"'
}

echo '| Bug | Events, learning | Found | Events, purely random | Found |'
echo '|---|---|---|---|---|'
for bug in "${bugs[@]}"; do
  echo "| $bug | $(cell "$bug") | $(cell "$bug" --no-learning) |"
done
