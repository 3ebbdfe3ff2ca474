#!/usr/bin/env bash
# How often a 95% interval covers the true value, on lines of M/M/1 queues at load 0.5. The
# throughput is then 0.5, and a job spends a mean time of 2 at each station.
# Usage: [SEEDS=100] [SIMCHECK=program] tools/bench/intervals.sh [STATIONS:COMPLETIONS...]
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../setup.sh"
require_packages jq
if [[ -z ${SIMCHECK:-} ]]; then build release simcheck; fi
(($#)) || set -- {10,30,100,300,1000}:200000 30:1000000 100:10000000
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

line_of() {
  jq -n --argjson stations "$1" '
    def rate($value): {Job: {type: "Exp", params: {lambda: $value}}};
    ([{name: "In", type: "Source", service: rate(0.5)}]
      + [range($stations) | {name: "Q\(.)", type: "Queue", service: rate(1)}]
      + [{name: "Out", type: "Sink"}]) as $nodes
    | {format: "line-model", version: "1.0", model: {
        type: "Network", name: "line", nodes: $nodes, classes: [{name: "Job", type: "Open"}],
        routing: {type: "matrix", matrix: {"Job,Job":
          ([range($stations + 1) | {($nodes[.].name): {($nodes[. + 1].name): 1}}] | add)}}}}'
}

echo '| Stations | Completions | Runs with no warning | Of those, cover the response time | The throughput |'
echo '|---|---|---|---|---|'
for size; do
  line_of "${size%:*}" >"$work/line.json"
  for seed in $(seq "${SEEDS:-100}"); do
    "${SIMCHECK:-$root/build/release/simcheck}" simulate "$work/line.json" --seed "$seed" \
      --completions "${size#*:}" --json 2>/dev/null | jq -c 'select(.warnings | length == 0) | .system[0]'
  done | jq -rs --argjson stations "${size%:*}" --arg completions "${size#*:}" '
    def covering($name; $true): map(select((.[$name] - $true | fabs) <= .["\($name)_ci"])) | length;
    "| \($stations) | \($completions) | \(length) | \(covering("RespT"; 2 * $stations)) | \(covering("Tput"; 0.5)) |"'
done
