#!/usr/bin/env bash
# shellcheck source=tests/wrong_models/rows.sh
source "$(dirname "$0")/rows.sh"

# operation FUNCTION ARGUMENT RESULT: one operation of a history.
operation() { printf '0 :invoke :%s %s\n0 :ok :%s %s\n' "$1" "$2" "$1" "$3"; }

printf '0 :invoke :write 1\n0 :info :write 1\n' >nothing-done.log
expect 4 "no completed operation" "$programs/simcheck" history nothing-done.log --spec register

{ operation write '[1 5]' '[1 5]'; operation write '[2 6]' '[2 6]'; operation read '[1 5]' '[1 5]'; } >either.log
expect 4 "--keys independent" "$programs/simcheck" history either.log --spec register

operation txn '[[:r 1 nil]]' '[[:r 1 2]]' >transactions.log
expect 1 "simcheck: .*history of transactions" "$programs/simcheck" history transactions.log --spec register

{ operation enqueue 1 1; operation drain nil '[]'; } >lost-element.log
expect 3 "not linearizable" "$programs/simcheck" history lost-element.log --spec queue
