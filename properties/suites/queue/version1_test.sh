#!/usr/bin/env bash
# version1_test.sh PROGRAM: the five commands on version 1 files, as a user's script would run them.
# shellcheck source=tests/commands/expect.sh
source "$(dirname "$0")/../../../tests/commands/expect.sh"
program=$1
cases=$root/core/systems/queue/cases

# prints FILE ARGUMENT...
prints() {
  "$program" "${@:2}" | cmp - "$1" || fail "${*:2}: expected $1"
}

# refuses MESSAGE ARGUMENT...
refuses() { expect 1 "simcheck: .*$1" "$program" "${@:2}"; }

for snapshot in "$cases"/*.snapshot; do
  name=${snapshot%.after*} after=${snapshot%.snapshot}
  prints "$name.result" run "$name.plan"
  prints "$name.result" record "$name.plan" made.record
  cmp made.record "$name.record"
  prints "$name.result" replay "$name.record"
  prints "$snapshot" checkpoint "$name.plan" "${after##*.after}" made.snapshot
  cmp made.snapshot "$snapshot"
  prints "$after.result" resume "$snapshot"
  rm made.record made.snapshot
done

plan=$cases/basic.plan
: >empty
printf '\177ELF\002\001\000\000\377' >binary
truncate -s 3G oversized
for command in run replay resume; do
  refuses "empty:1: expected" "$command" empty
  refuses "binary:1: expected" "$command" binary
  refuses "oversized: larger than the limit" "$command" oversized
  refuses "missing: cannot open" "$command" missing
done
head -c 50 "$plan" >short
refuses "short:5: expected" run short
sed 's/jobs 4/jobs 18446744073709551615/' "$plan" >lying
refuses "lying:3: expected a count" run lying
sed 's/duration 4/duration 5/' "$cases/basic.record" >drifted
refuses 'drifted:14: the replay differs' replay drifted
refuses "at most 8 steps" checkpoint "$plan" 9 unmade

echo precious >existing
ln -s unmade dangling
for path in existing dangling; do
  refuses "$path: already exists" record "$plan" "$path"
  refuses "$path: already exists" checkpoint "$plan" 1 "$path"
done
[[ $(<existing) == precious && ! -e unmade ]] || fail "a refused command wrote a file"

# A limit on the size of files cuts a write short as a full disk does, or else kills the writer.
{ echo "SIMLAB_PLAN 1 config 1 2 5 jobs 99" && seq -f 'job 0 %g' 99 && echo end; } >long
mkdir written
(ulimit -f 1 && trap '' XFSZ && refuses "cannot write" record long written/full)
if (ulimit -f 1 -c 0 && "$program" record long written/killed >out) 2>err; then
  fail "expected the writer to be killed"
fi
[[ -z $(ls -A written) ]] || fail "a write that failed left $(ls -A written)"
