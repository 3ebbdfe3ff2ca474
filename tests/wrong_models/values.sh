#!/usr/bin/env bash
# shellcheck source=tests/wrong_models/rows.sh
source "$(dirname "$0")/rows.sh"

by_check 3 'extra=\[\] size=1 items=\[900\]' small
by_check 3 'FAILED zero-divisor' zero-divisor
by_check 3 'length=1$' short-body
by_check 3 'FAILED no-payload' nan-payload
by_every_search 3 'flag=true n=37' one-pair
by_every_search 0 'passed' few-values
by_explore 4 'not tried' too-many-values

by_check 3 'text=aaa$' aborts
by_check 3 'halves=\[501\]' aborts-in-map
by_check 3 'digit=x$' throws-in-map
by_check 3 'square is 64' mapped

by_check 4 'assume at values.cpp:[0-9]+' assumes-too-much
by_check 4 'filter at values.cpp:[0-9]+' filters-too-much
by_check 4 'the distinct items of digits' set-too-large --runs 50
by_every_search 3 'the generator of n has an empty range, from 9 to 1' empty-range
