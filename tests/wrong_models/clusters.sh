#!/usr/bin/env bash
# shellcheck source=tests/wrong_models/rows.sh
source "$(dirname "$0")/rows.sh"

# Liveness that no run came to state.
stalls=(cluster --bug never-progresses)
by_check 3 'FAILED progress' "${stalls[@]}" --set settle=50
by_check 4 'inconclusive' "${stalls[@]}" --set settle=50 --set max_steps=20
by_every_search 4 'settle is 0' "${stalls[@]}"

# States that differ only in a time that has been read.
by_every_search 3 'FAILED stamp-fits-a-byte' cluster --bug node-reads-clock
by_every_search 3 'FAILED early' cluster --bug property-reads-clock
by_explore 3 'FAILED early' cluster --bug property-reads-clock --set timing=asynchronous

# Choices and faults in a node's first start.
by_every_search 3 'FAILED ids-differ' cluster --bug ids-clash
by_every_search 3 'FAILED promise-kept' cluster --bug stores-too-late --set faults.disk.crashes=1

# A sync that began before its write had completed.
by_every_search 3 'FAILED promise-kept' cluster --bug syncs-too-soon --set faults.crashes=1

# Symmetry must see the node ids in durable state just as it sees those in a node's memory.
states() {
  "$wrong" explore cluster --jobs 1 --corpus "" --json --set nodes=3 --set timing=asynchronous "$@" |
    grep -o '"states":[0-9]*'
}
in_memory=$(states --bug votes-in-memory --symmetry)
[[ $(states --bug votes-durably --symmetry) == "$in_memory" ]] || fail "durable votes are not permuted"
[[ $(states --bug votes-durably) != "$in_memory" ]] || fail "symmetry merged no states"

# Faults that have a budget and nothing to strike.
by_check 0 'drop.* never' cluster --set faults.drops=1
by_check 0 'torn-write.* never' cluster --set faults.disk.damage=1

# Settings that the plan's field list does not name are still checked.
by_check 2 'simcheck: .*min_latency, 11, is above' cluster --set network.min_latency=11
by_check 2 'simcheck: .*no parameter "fifoo"' cluster --set network.fifoo=true
