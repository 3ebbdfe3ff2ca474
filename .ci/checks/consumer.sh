#!/usr/bin/env bash
# The tutorial's project, outside the checkout: built against the Debian package and through
# FetchContent, and taken from failure to record to replay to fix. It is fuzzed too.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../../tools/setup.sh"
require_packages "${clang_packages[@]}" dpkg-dev file git patch
build release
# shellcheck source=tests/commands/expect.sh
source "$root/tests/commands/expect.sh"

# follow_tutorial FOLDER CMAKE_ARGUMENT...
follow_tutorial() {
  cp -r "$root/examples/tutorial/project" "$1"
  cmake -S "$1" -B "$1/build" -G Ninja "${@:2}" >/dev/null
  cmake --build "$1/build" --parallel "$(nproc)" >/dev/null
  "$root/examples/tutorial/test.sh" "$PWD/$1/build/inbox_test"
  expect 8 '1 tests failed out of 1' ctest --test-dir "$1/build"
  expect 8 '2 tests failed out of 2' ctest --test-dir "$1/build"
  patch --quiet -d "$1" -p1 <"$root/examples/tutorial/fix.patch"
  cmake --build "$1/build" >/dev/null
  expect 0 '0 tests failed out of 2' ctest --test-dir "$1/build"
}

cpack --config "$root/build/release/CPackConfig.cmake" -B package >/dev/null
dpkg-deb --extract package/simcheck_*.deb installed
simcheck=$PWD/installed/usr/bin/simcheck
expect 3 '^Replay: ' "$simcheck" check queue --bug lifo
expect 3 '^FAILED' "$simcheck" replay corpus/records/queue/*.record
"$simcheck" fuzz plan --time 1

follow_tutorial found "-DCMAKE_PREFIX_PATH=$PWD/installed/usr"

cp -r "$root/examples/tutorial/project" guided
echo 'simcheck_add_fuzzer(payments MODEL SOURCES inbox_test.cpp)' >>guided/CMakeLists.txt
cmake -S guided -B guided/build -G Ninja "-DCMAKE_PREFIX_PATH=$PWD/installed/usr" \
  -DCMAKE_CXX_COMPILER=clang++-19 -DSIMCHECK_FUZZ=ON >/dev/null
cmake --build guided/build --parallel "$(nproc)" >/dev/null
expect 3 'FAILED expectation' guided/build/inbox_test fuzz payments --corpus ""

follow_tutorial fetched "-DSIMCHECK_GIT_URL=file://$root" "-DSIMCHECK_GIT_TAG=$(git -C "$root" rev-parse HEAD)"
