#!/usr/bin/env bash
# commands.sh SIMCHECK COUNTER tests the commands' outputs and exit codes.
simcheck=$1 counter=$2
# shellcheck source=tests/commands/expect.sh
source "$(dirname "$0")/expect.sh"

# From a failure to a record to its replay, by the command that was printed.
expect 3 '^4 steps' "$counter" check --corpus "it's here" --junit report.xml
replay=$(sed -n 's/^Replay: //p' out)
expect 3 '^FAILED no-lost-update' bash -c "$replay"
grep -q '<failure type="failed" message="no-lost-update">' report.xml || fail "no failure in JUnit"
expect 1 'simcheck: report.xml: already exists' "$counter" check --junit report.xml
record=$(echo "it's here"/records/counter/*.record)
expect 3 'value: 0 => 1' "$counter" replay "$record" --state
expect 3 '"trace":\[\{"step":0\},\{"step":1,"action":"read 0"' "$counter" replay "$record" --json
expect 3 '^\{"model":"counter","verdict":"failed","seed":7,.*"events":4,"original_events"' \
  "$counter" check --json --seed 7 --corpus other
expect 0 '"name":"counter".*"properties":\["no-lost-update"' "$counter" list --json

# Replay's other verdicts, on records as someone might edit them.
write_record() { printf 'SIMCHECK_RECORD 1\nmodel counter\n%b\nend\n' "$2" >"$1"; }
write_record fixed.record '- read 0\n- write 0\nfails no-lost-update'
expect 0 'no longer fails' "$counter" replay fixed.record
write_record diverged.record '- read 0\n- write 1\nfails no-lost-update'
expect 4 'diverged at step 2: write 1 is not enabled' "$counter" replay diverged.record
write_record drifted.record '- read 0\ndigest 0123456789abcdef'
expect 1 'simcheck: drifted.record: the result has drifted' "$counter" replay drifted.record
write_record long.record '- read 0\n- write 0\n- read 1\n- read 0\n- write 0\n- write 1'
expect 3 '4 steps, shrunk from 6' "$counter" shrink long.record -o short.record
cmp short.record "$record"

# A corpus that has aged.
mkdir -p corpus/records/counter
cp fixed.record corpus/records/counter/copy.record
cp fixed.record corpus/records/counter/
sed s/counter/gone/ fixed.record >corpus/records/counter/gone.record
expect 0 '^stale .*gone.record: unknown model' "$counter" corpus check
expect 4 '3 records, 2 passed, 1 stale' "$counter" corpus check --strict
expect 0 '^duplicate .*fixed.record' "$counter" corpus prune
expect 0 '2 deleted' "$counter" corpus prune --yes
cp drifted.record corpus/records/counter/
expect 1 '^drifted' "$counter" corpus check
expect 0 '1 updated' "$counter" corpus update
expect 0 '2 records, 2 passed' "$counter" corpus check --strict

# A plan, its record and its snapshot all come to one digest.
"$simcheck" plan queue --seed 3 >queue.plan
expect 0 '"events":[1-9]' "$simcheck" run queue.plan --json
digest=$(grep -oE '"digest":"[0-9a-f]+"' out)
expect 0 "$digest" "$simcheck" record queue.plan queue.record --json
expect 0 "$digest.*\"exact\":true" "$simcheck" replay queue.record --json
expect 0 '^SIMCHECK_SNAPSHOT 1' "$simcheck" checkpoint queue.plan 1 queue.snapshot
expect 0 "$digest" "$simcheck" resume queue.snapshot --json
expect 1 'simcheck: queue.plan: the plan has [0-9]+ events' "$simcheck" checkpoint queue.plan 99999 no
expect 1 'simcheck: queue.record: already exists' "$simcheck" record queue.plan queue.record

# A star sets every field within, and a later setting overrides it.
expect 0 ' crashes=1 kills=0 ' "$simcheck" plan raft --set 'faults.*=0' --set faults.crashes=1
grep -q 'disk={crashes=0 damage=0' out || fail "the star missed a nested field"

# Bad input and bad usage.
: >empty
head -c 30 queue.plan >cut.plan
head -c 300 "$simcheck" >binary
for command in run replay resume shrink; do
  expect 1 'simcheck: empty:1: expected SIMCHECK_' "$simcheck" $command empty
  expect 1 'simcheck: binary:1: ' "$simcheck" $command binary
  expect 1 'simcheck: absent: cannot open' "$simcheck" $command absent
done
expect 1 'simcheck: cut.plan:3: expected ' "$simcheck" run cut.plan
expect 2 'simcheck: unknown model "nope"' "$simcheck" check nope
expect 2 'simcheck: queue: .*"nope"' "$simcheck" check queue --bug nope
expect 2 'simcheck: --runs: expected a whole number' "$simcheck" check queue --runs -1
expect 2 'simcheck: --shard: expected K/N' "$simcheck" check queue --shard 3/2
expect 2 'simcheck: .*--nope' "$simcheck" check --nope

# An inconclusive search is not green, and Ctrl-C keeps what was found.
expect 4 'inconclusive: no run reached' "$simcheck" check queue --runs 1 --seed 1 --junit doubt.xml
grep -q '<error type="inconclusive"' doubt.xml || fail "inconclusive is green in JUnit"
"$counter" check --corpus kept --keep-going --time 500 >out 2>err &
until compgen -G 'kept/records/counter/*.record' >/dev/null; do sleep 0.05; done
kill -INT $!
wait $! && fail "an interrupted search with a finding passed"
grep -q '^Replay: ' out || fail "an interrupted search did not report its finding"
