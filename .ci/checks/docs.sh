#!/usr/bin/env bash
# A block of code under <!-- from PATH --> must stand in that file, which CI compiles, and a
# relative link must lead to a file.
set -euo pipefail
cd "$(dirname "$0")/../.."

status=0
complain() {
  echo "docs: $*" >&2
  status=1
}

for page in *.md docs/*.md docs/*/*.md; do
  while IFS= read -r line; do
    [[ $line =~ ^'<!-- from '(.+)' -->'$ ]] || continue
    source=${BASH_REMATCH[1]} block=
    read -r _
    while IFS= read -r line && [[ $line != '```' ]]; do block+=$line$'\n'; done
    [[ $(<"$source")$'\n' == *"$block"* ]] || complain "$page shows code that $source lacks"
  done <"$page"

  while read -r link; do
    [[ -e $(dirname "$page")/$link ]] || complain "$page links to $link, which is not there"
  done < <(grep -oP '\]\(\K[^):# ]+(?=[)#])' "$page")
done
exit "$status"
