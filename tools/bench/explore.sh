#!/usr/bin/env bash
# The model checker: two-phase commit beside SPIN, on threads and on MPI ranks; and clusters.
# Compared figures are the best of ROUNDS runs, taken in turn.
# MANAGERS sets the size, 9 by default. SIMCHECK names a program that is built already.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../setup.sh"
require_packages jq time gcc spin
if [[ -z ${SIMCHECK:-} ]]; then
  build release simcheck
  SIMCHECK=$root/build/release/simcheck
fi
managers=${MANAGERS:-9}
rounds=${ROUNDS:-3}
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

# measure ARGUMENT... prints states, seconds of search and peak KiB. A launcher may be in $launch.
launch=()
measure() {
  rm -f peaks
  "${launch[@]}" /usr/bin/time -f %M -a -o peaks "$SIMCHECK" explore "$@" --json >report || (($? == 4))
  echo "$(jq -r '"\(.states) \(.seconds)"' report) $(grep -v exited peaks | sort -n | tail -1)"
}

# measure_spin PROGRAM TABLE_BITS prints the same of a verifier that SPIN has generated.
measure_spin() {
  /usr/bin/time -f %M -o peaks "$1" -n -m100 "-w$2" >report
  awk -v peak="$(<peaks)" '/states, stored/ { states = $1 } /elapsed time/ { print states, $4, peak }' report
}

# row NAME STATES SECONDS KIB [BASE_STATES BASE_SECONDS BASE_KIB]
row() {
  awk -v name="$1" -v states="$2" -v time="$3" -v peak="$4" \
    -v base_states="${5:-$2}" -v base="${6:-$3}" -v base_peak="${7:-$4}" \
    'BEGIN { printf "%-22s %9d states %6.2f s %9.0f states/s %5.0f MiB  speed %5.2f  memory %.2f\n",
             name, states, time, states / time, peak / 1024, states / time / (base_states / base), peak / base_peak }'
}

# rows NAME... prints the quickest line of each of those files, relative to the first.
rows() {
  local name best base=()
  for name in "$@"; do
    read -ra best < <(sort -gk2 "$name")
    row "$name" "${best[@]}" "${base[@]}"
    ((${#base[@]} > 0)) || base=("${best[@]}")
  done
}

beside_spin() {
  local table_bits=(0 10 10 10 12 14 17 19 21 24 26) size=(--set "managers=$managers") jobs model
  local flags=(-O2 -DSAFETY -DNOREDUCE -DNOFAIR -DNOBOUNDCHECK -DMEMLIM=16000 -w)
  spin "-DN=$managers" -a "$root/tools/bench/peers/twophase.pml" >/dev/null
  gcc "${flags[@]}" -o pan-exact pan.c
  gcc "${flags[@]}" -DHC4 -o pan-hashed pan.c
  for _ in $(seq "$rounds"); do
    measure_spin ./pan-hashed "${table_bits[managers]}" >>"SPIN -DHC4"
    measure_spin ./pan-exact "${table_bits[managers]}" >>"SPIN, exact"
    measure two-phase "${size[@]}" --jobs 1 --exact >>"two-phase --exact"
    for jobs in 1 2; do
      measure two-phase "${size[@]}" --jobs "$jobs" >>"two-phase --jobs $jobs"
      measure paxos --jobs "$jobs" >>"paxos --jobs $jobs"
    done
    for model in vr chain; do
      measure "$model" --jobs 1 --max-states 1000000 >>"$model --jobs 1"
    done
  done
  echo "Hashes of states against hashes of states:"
  rows "SPIN -DHC4" "two-phase --jobs "{1,2}
  echo "Whole states against whole states:"
  rows "SPIN, exact" "two-phase --exact"
  echo "Clusters, against SPIN's rate on two-phase commit:"
  rows "SPIN -DHC4" "paxos --jobs "{1,2} {vr,chain}" --jobs 1"
}

on_ranks() {
  require_packages openmpi-bin libopenmpi-dev
  local ranks
  for _ in $(seq "$rounds"); do
    for ranks in 1 2; do
      launch=(mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1
        --mca btl "self,vader" --mca oob_tcp_if_include lo -n "$ranks")
      measure two-phase --set "managers=$managers" --jobs 1 --mpi >>"mpirun -n $ranks"
    done
  done
  launch=()
  rows "mpirun -n "{1,2}
  jq -r '"a state costs \(.mpi.bytes / .states) bytes and \(.mpi.messages / .states) messages"' report
}

largest() {
  local ours
  read -ra ours <<<"$(measure two-phase --set managers=10 --memory 4G)"
  row "10 managers" "${ours[@]}"
}

# saving MODEL [OPTION...] prints the states and transitions without and with --partial-order.
saving() {
  local reduction
  echo "$*"
  for reduction in "" --partial-order; do
    "$SIMCHECK" explore "$@" ${reduction:+"$reduction"} --jobs 1 --corpus "" --json >report || (($? == 4))
    jq -r --arg how "${reduction:-unreduced}" \
      '"  \($how): \(.states) states, \(.transitions) transitions, \(.seconds * 100 | round / 100) s"' report
  done
}

reduction() {
  saving paxos
  saving vr --set requests=1 --set last_view=1 --set 'faults.*=0' --set faults.crashes=1 \
    --set faults.drops=1 --max-states 20000000
  saving chain --set settle=0 --set nodes=3 --set faults.crashes=1
}

case ${1:-all} in
  spin) beside_spin ;;
  mpi) on_ranks ;;
  ten) largest ;;
  reduction) reduction ;;
  all)
    beside_spin
    on_ranks
    largest
    reduction
    ;;
  *)
    echo "usage: $0 [spin|mpi|ten|reduction]" >&2
    exit 2
    ;;
esac
