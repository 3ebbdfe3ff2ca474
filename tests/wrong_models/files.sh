#!/usr/bin/env bash
# shellcheck source=tests/wrong_models/rows.sh
source "$(dirname "$0")/rows.sh"
[[ -x $wrong ]] || exit 77

# The disk is no kinder than it says, and a pass says how kind it was.
by_every_search 3 "FAILED no-garbage" trusts-size
by_every_search 3 "FAILED durable" syncs-another-file
by_every_search 0 "assumed: disk: a file never grows by garbage" trusts-size-on-a-kind-disk
by_every_search 0 "torn-write never took effect" trusts-size-on-a-kind-disk

# A crash test's report tells a failure on ext4 from one that needs a harsher disk.
by_check 3 "this disk behaves as ext4 does" never-syncs
by_check 3 "this disk is harsher than ext4" needs-ext4
by_explore 3 "FAILED saved" needs-ext4
by_check 0 "assumed: disk: names become durable as on ext4" needs-ext4 --set disk.profile=ext4
by_every_search 3 "io-crash before write f" recovers-in-place --set faults.power_losses=0

by_every_search 4 "workload-writes-under-the-directory" writes-elsewhere
by_every_search 4 "does not model symlink" makes-a-symlink
by_every_search 4 "thread outside a ThreadedCrashTest" starts-a-thread
by_check 0 "warning: no run stated a property" checks-nothing

# A crash stops every thread, and the search tries their orders.
wrong=$programs/wrong-files-threads
[[ -x $wrong ]] || exit 0
by_check 0 "passed" group-commit
by_check 3 "FAILED durable" group-commit --bug counts-after-sync
