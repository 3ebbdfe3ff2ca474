#!/usr/bin/env bash
# corpus.sh SIMCHECK tests the committed records, and that every model passes with them.
simcheck=$1
# shellcheck source=tests/commands/expect.sh
source "$(dirname "$0")/expect.sh"

# An optional model that was not built would leave its records stale.
mkdir -p corpus/records
for folder in "$root"/corpus/records/*; do
  if "$simcheck" plan "${folder##*/}" >/dev/null 2>&1 || [[ ! ${folder##*/} =~ ^(libraft|sqlite)$ ]]; then
    cp -r "$folder" corpus/records/
  fi
done
expect 0 '^corpus: ' "$simcheck" corpus check --strict

# Each record holds a digest, on which every compiler and level of optimisation must agree.
expect 0 '^corpus: 0 updated' "$simcheck" corpus update

"$simcheck" list --json | grep -oE '"name":"[^"]+"|"bugs":\[[^]]*\]' | tr -d '"[]' |
  while IFS=: read -r key value; do
    [[ $key == name ]] && model=$value && continue
    for bug in ${value//,/ }; do
      grep -rqx "bug $bug" "corpus/records/$model" || fail "no record for $model --bug $bug"
    done
  done

mkdir nowhere && cd nowhere
for search in check explore; do
  expect 3 'FAILED consistent' "$simcheck" "$search" two-phase --bug early-commit --corpus ""
  [[ -z $(find . -name '*.record') ]] || fail "$search kept a record without a corpus"
done
