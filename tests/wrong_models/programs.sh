#!/usr/bin/env bash
# Real programs that are wrong, and wrong ways to run them. SIMCHECK names the program to use.
# shellcheck source=tests/wrong_models/rows.sh
source "$(dirname "$0")/rows.sh"
wrong=${SIMCHECK:-$programs/simcheck}
if [[ ! -x $programs/probe ]]; then
  echo "skipped: programs need Linux on x86-64"
  exit 77
fi
cp "$programs/probe" .
if "$wrong" check programs --runs 1 --set 'clients=["./probe exit 0"]' 2>&1 | grep "does not let"; then
  exit 77
fi

client() { by_check "$1" "$2" programs --runs 3 --set "clients=[\"$3\"]" "${@:4}"; }

client 0 "ENOSYS for io_uring_setup" "./probe copes"
client 3 "FAILED client-exit" "./probe exit 1"
client 3 "FAILED server-exit" "./probe sleep 9" --set 'servers=["./probe crash"]'
client 3 "FAILED clients-end" "./probe echo"
client 3 "spins at 0x.*probe\\+0x" "./probe spin" --set spin_seconds=0.01 --no-shrink
client 4 "not modelled: msgget" "./probe needs-more"
client 4 "cut off at max_calls" "./probe ticks" --set max_calls=100
expect 4 "msgget" "$wrong" explore programs --time 1 --set 'clients=["./probe needs-more"]'

by_check 2 "simcheck: .*there is no command" programs
client 2 "simcheck: .*cannot run ./missing: No such file" ./missing
client 2 "simcheck: .*faults strike only servers" "./probe exit 0" --set faults.crashes=1
# LeakSanitizer needs ptrace too.
ASAN_OPTIONS=detect_leaks=0 expect 2 "simcheck: .*does not let simcheck trace programs: ptrace was refused" \
  ./probe forbid-tracing "$wrong" check programs --set 'clients=["./probe exit 0"]'

# A record replays with its processes open to a debugger, and goes on afterwards.
expect 3 "FAILED client-exit" "$wrong" check programs --seed 1 --jobs 1 --corpus kept \
  --set 'servers=["./probe ticks"]' --set 'clients=["sleep 2; exit 1"]'
record=(kept/records/programs/*.record)
expect 3 "tick 1000" "$wrong" replay --break-at 1 "${record[0]}" </dev/null
grep -qE "n1 +gdb -p [0-9]+" err || fail "--break-at names no process"

# What leaves little to find is said, and so is a changed executable.
expect 0 'warning: there is no client' "$wrong" check programs --runs 1 --corpus "" --set horizon=10 \
  --set 'servers=["./probe ticks"]'
grep -q 'warning: no fault is allowed' out || fail "no warning that there are no faults"
echo 'exit 1' >client.sh
expect 3 "FAILED client-exit" "$wrong" check programs --runs 1 --corpus edited --set 'clients=["sh client.sh"]'
echo 'exit 0' >client.sh
expect 0 'warning: .*client.sh has changed' "$wrong" replay edited/records/programs/*.record

# No process outlives a search that is killed.
count_running() { pgrep -c -f -r R,S,D,T,t "^/launch/probe gossip 10.0.0.1 $$" || true; }
await_count() {
  for _ in {1..200}; do
    if test "$(count_running)" "$@"; then return; fi
    sleep 0.05
  done
  fail "the number of traced processes never became $*"
}
"$wrong" check programs --time 60 --corpus "" --set horizon=100000000 --set max_calls=1000000000 \
  --set "servers=[\"./probe gossip 10.0.0.1 $$\"]" >out 2>err &
await_count -gt 0
kill -9 $!
await_count -eq 0
