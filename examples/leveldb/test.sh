#!/usr/bin/env bash
# Usage: test.sh PROGRAM. LevelDB keeps synced writes on ext4, and loses them where the manual says.
program=$(realpath "$1")
corpus=$(realpath "$(dirname "$0")/corpus")
# shellcheck source=tests/commands/expect.sh
source "$(dirname "$0")/../../tests/commands/expect.sh"
search=("$program" check leveldb --seed 1 --jobs 1 --corpus "")

expect 0 "passed after 100 runs" "${search[@]}" --runs 100
expect 3 "^([1-9]|10) steps" "${search[@]}" --set sync=false
expect 3 "FAILED no-lost-write" "${search[@]}" --set disk.profile=ordered --no-shrink
expect 0 "3 records, 3 known" "$program" corpus check --corpus "$corpus"
