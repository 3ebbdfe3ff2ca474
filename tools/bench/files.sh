#!/usr/bin/env bash
# Runs a second of the log's crash test on one core, beside its workload alone on tmpfs.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../setup.sh"
build release simcheck-log log-native
programs=$root/build/release
directory=$(mktemp -d -p /dev/shm)
trap 'rm -r "$directory"' EXIT
runs=20000 appends=4 record_size=300

# rate COMMAND...: runs for each second of processor time, the median of three.
rate() {
  local TIMEFORMAT='%U %S'
  for _ in 1 2 3; do
    { time "$@" >/dev/null; } 2>&1 | awk -v runs=$runs '{ print runs / ($1 + $2) }'
  done | sort -g | sed -n 2p
}

native=$(rate "$programs/log-native" "$directory" $runs $appends $record_size)
tested=$(rate "$programs/simcheck-log" check log --runs $runs --seed 1 --jobs 1 --corpus "" --no-learning \
  --set appends=$appends --set record_size=$record_size --set drops=true)
awk -v native="$native" -v tested="$tested" 'BEGIN {
  printf "crash test %.0f runs/s, native workload %.0f runs/s, ratio %.2f\n", tested, native, tested / native
}'
