#!/usr/bin/env bash
# How fast Debian's servers run under simcheck, on one core, and whether their known records repeat.
# Usage: programs.sh [REPLAYS], by default 100. SIMCHECK names a program to use as it is.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../setup.sh"
cd "$root"
require_packages jq
if [[ -z ${SIMCHECK:-} ]]; then build release simcheck; fi
simcheck=${SIMCHECK:-build/release/simcheck}
examples/programs/fetch-servers.sh
replays=${1:-100}

for model in beanstalkd redis etcd; do
  record=$(find "corpus/records/$model" -name '*.record' | sort | head -n 1)
  # Each replay is a new process, on the next core.
  for ((count = 0; count < replays; count++)); do
    taskset --cpu-list $((count % $(nproc))) "$simcheck" replay --json --no-trace "$record" || (($? == 3))
  done | jq --slurp --raw-output --arg model "$model" '
    (map(.seconds) | sort | .[length / 2 | floor]) as $median
    | .[0].counters as $counters
    | "\($model): \(length) replays, \(map(.digest) | unique | length) digest(s); "
      + "\($counters["simulated-ms"] / 1000) simulated seconds and \($counters["system-calls"]) calls "
      + "in \($median * 1000 | round) ms, \($counters["simulated-ms"] / 1000 / $median | round) times real time"'
done
