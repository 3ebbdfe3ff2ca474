#!/usr/bin/env bash
# Compares verdicts with those of another checker, on a folder of histories with a verdicts.tsv.
# SIMCHECK names a program to use as it is.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../../tools/setup.sh"
folder=${1:-$root/../shared/histories}
if [[ ! -f $folder/verdicts.tsv ]]; then
  echo "histories: nothing to compare, as there is no $folder/verdicts.tsv"
  exit 77
fi
if [[ -z ${SIMCHECK:-} ]]; then build release simcheck; fi

total=0 wrong=0
while IFS=$'\t\r' read -r file spec linearizable; do
  code=0
  "${SIMCHECK:-$root/build/release/simcheck}" history "$folder/$file" --spec "$spec" >/dev/null || code=$?
  if [[ $linearizable == true ]]; then expected=0; else expected=3; fi
  total=$((total + 1))
  if ((code != expected)); then
    echo "$file: expected exit $expected, found $code" >&2
    wrong=$((wrong + 1))
  fi
done < <(grep . "$folder/verdicts.tsv" | tail -n +2)
echo "histories: $((total - wrong)) of $total verdicts agree"
((total > 0 && wrong == 0))
