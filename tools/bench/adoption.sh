#!/usr/bin/env bash
# What simcheck costs a project: compile time, forked workers, and a corpus of 200 records.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../setup.sh"
require_packages jq time
build release simcheck-raft raft_in_process
bin=$root/build/release
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

thrice() { for _ in 1 2 3; do "$@"; done | sort -g; }
seconds() { { /usr/bin/time -f %e "$@" >/dev/null; } 2>&1; }
# compare NAME OURS BASELINE_NAME BASELINE
compare() { awk 'BEGIN { printf "%s %s, %s %s: %.2f\n", ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[2] / ARGV[4] }' "$@"; }

cat >baseline.cpp <<'END'
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>
TEST(Text, IsNotEmpty) {
  EXPECT_TRUE(rc::check([](int number) { RC_ASSERT(!fmt::format("{}", number).empty()); }));
}
END
compile=(seconds g++ -std=c++20 -O0 -c "-I$bin/include" "-I$root/include")
compare "seconds to compile the tutorial" \
  "$(thrice "${compile[@]}" "$root/examples/tutorial/project/inbox_test.cpp" | head -1)" \
  "the baseline" "$(thrice "${compile[@]}" baseline.cpp | head -1)"

forked() {
  "$bin/simcheck-raft" check --seed 1 --runs 10000 --jobs 1 --corpus "" --json |
    jq '.events / .seconds | round'
}
compare "events a second in a worker" "$(thrice forked | tail -1)" \
  "in process" "$(thrice "$bin/raft_in_process" 10000 | tail -1)"

mapfile -t bugs < <("$bin/simcheck-raft" list --json | jq -r '.[].bugs[]')
mkdir -p corpus/records/raft
for ((i = 0; $(find corpus -type f | wc -l) < 200; i++)); do
  "$bin/simcheck-raft" check --bug "${bugs[i % ${#bugs[@]}]}" --seed "$i" --corpus "found$i" >/dev/null ||
    cp "found$i"/records/raft/* corpus/records/raft/
done
compare "seconds to check $(find corpus -type f | wc -l) records" \
  "$(thrice seconds "$bin/simcheck-raft" corpus check | head -1)" \
  "a default campaign" "$(thrice seconds "$bin/simcheck-raft" check --seed 1 --corpus "" | head -1)"
