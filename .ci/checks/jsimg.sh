#!/usr/bin/env bash
# Real JMT files, which are not ours to commit: each must run, or be refused for the feature that is
# named here, and those with a known answer must give it. SIMCHECK names a program to use as it is.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../../tools/setup.sh"
folder=${1:-$root/../shared/queueing/jsimg}
if [[ ! -d $folder ]]; then
  echo "jsimg: skipped, since there is no folder $folder"
  exit 77
fi
if [[ -z ${SIMCHECK:-} ]]; then build release simcheck-simulate; fi

declare -A refused=(
  [mm1-bursty]='several types of server'
)
# A station, a class and the exact mean number of its jobs there.
declare -A exact=(
  [closed_1class_2stat]='Queue 1,Class1,4.003067'
  [open_1class_1stat_mg1fcfs]='M/G/1-FCFS,Class0,1.75'
  [open_1class_1stat_mm1k]='M/M/1/11,Class0,4.276904'
  [oqn_cs_routing]='Queue 2,Class C,0.818182'
  [preload]='Place 1,Class1,0.5'
)

# Within twice the half-width, which is four standard errors.
agrees() {
  awk -F, -v wanted="$1" 'BEGIN { split(wanted, key) }
    $1 == key[1] && $2 == key[2] && ($3 - key[3]) ^ 2 <= (2 * $4) ^ 2 { found = 1 }
    END { exit !found }'
}

failures=0
for file in "$folder"/*.jsimg; do
  name=$(basename "$file" .jsimg)
  code=0
  output=$("${SIMCHECK:-$root/build/release/simcheck-simulate}" simulate "$file" --seed 1 --csv 2>&1) || code=$?
  if [[ -v refused[$name] ]]; then
    [[ $code == 1 && $output == *"${refused[$name]}"*"not implemented"* ]] && continue
  elif ((code == 0)); then
    if [[ ! -v exact[$name] ]] || agrees "${exact[$name]}" <<<"$output"; then continue; fi
  fi
  echo "jsimg: $name gave exit $code and: $output" >&2
  failures=$((failures + 1))
done
echo "jsimg: $failures files went wrong"
((failures == 0))
