#!/usr/bin/env bash
# A user's project, outside the checkout, built against the Debian package and through FetchContent.
# The tutorial's test is taken from failure to record to replay to fix, and is fuzzed too. The program
# of each other guide must find its bug.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../../tools/setup.sh"
require_packages "${clang_packages[@]}" dpkg-dev file git patch python3
build release
# shellcheck source=tests/commands/expect.sh
source "$root/tests/commands/expect.sh"

# finds PROGRAM MODEL PROPERTY [OPTION...]
finds() {
  expect 3 "FAILED $3" "$1" check "$2" --seed 1 --corpus "$1.corpus" "${@:4}"
  expect 3 "FAILED $3" "$1" replay "$1.corpus/records/$2"/*.record
}

# follow_guides FOLDER CMAKE_ARGUMENT...
follow_guides() {
  cp -r "$root/examples/tutorial/project" "$1"
  cp -r "$root"/examples/{properties,threads,log/tickets,replication} "$1"
  cat "$root/tests/consumer/ways_in.cmake" >>"$1/CMakeLists.txt"
  cmake -S "$1" -B "$1/build" -G Ninja "${@:2}" >/dev/null
  cmake --build "$1/build" --parallel "$(nproc)" >/dev/null
  "$root/examples/tutorial/test.sh" "$PWD/$1/build/inbox_test"
  expect 8 '1 tests failed out of 1' ctest --test-dir "$1/build"
  expect 8 '2 tests failed out of 2' ctest --test-dir "$1/build"
  patch --quiet -d "$1" -p1 <"$root/examples/tutorial/fix.patch"
  cmake --build "$1/build" >/dev/null
  expect 0 '0 tests failed out of 2' ctest --test-dir "$1/build"

  finds "$1/build/round_trip" round-trip ''
  finds "$1/build/job_pool_test" pool-drains drained
  finds "$1/build/philosophers" main deadlock
  finds "$1/build/tickets" tickets never-repeats
  finds "$1/build/replication" replication safe-when-reported --bug counts-replies
}

# finds_in_server SIMCHECK
finds_in_server() {
  [[ $(uname -m) == x86_64 ]] || return 0
  if "$1" check programs --runs 1 --corpus "" --set 'clients=["true"]' 2>&1 | grep "does not let"; then
    return 0
  fi
  cp "$root"/examples/programs/ledger/{server.c,client.py} .
  cc server.c -o server
  finds "$1" programs client-exit --set 'servers=["./server --bug no-sync"]' \
    --set 'clients=["python3 client.py n1"]' --set faults.crashes=1
}

cpack --config "$root/build/release/CPackConfig.cmake" -B package >/dev/null
dpkg-deb --extract package/simcheck_*.deb installed
simcheck=$PWD/installed/usr/bin/simcheck
expect 3 '^Replay: ' "$simcheck" check queue --bug lifo
expect 3 '^FAILED' "$simcheck" replay corpus/records/queue/*.record
"$simcheck" fuzz plan --time 1
finds_in_server "$simcheck"

follow_guides found "-DCMAKE_PREFIX_PATH=$PWD/installed/usr"

cp -r "$root/examples/tutorial/project" guided
echo 'simcheck_add_fuzzer(payments MODEL SOURCES inbox_test.cpp)' >>guided/CMakeLists.txt
cmake -S guided -B guided/build -G Ninja "-DCMAKE_PREFIX_PATH=$PWD/installed/usr" \
  -DCMAKE_CXX_COMPILER=clang++-19 -DSIMCHECK_FUZZ=ON >/dev/null
cmake --build guided/build --parallel "$(nproc)" >/dev/null
expect 3 'FAILED expectation' guided/build/inbox_test fuzz payments --corpus ""

follow_guides fetched "-DSIMCHECK_GIT_URL=file://$root" "-DSIMCHECK_GIT_TAG=$(git -C "$root" rev-parse HEAD)"
cmake --build fetched/build --target simcheck-programs >/dev/null
finds_in_server "$PWD/fetched/build/_deps/simcheck-build/simcheck-programs"
