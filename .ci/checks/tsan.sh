#!/usr/bin/env bash
# Every use of the thread pool, under ThreadSanitizer. Only its own test programs are built.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../../tools/setup.sh"
require_packages "${clang_packages[@]}"

# Each program, and those of its tests that use threads. Open MPI is not instrumented.
declare -A threaded=(
  [explore_tests]='*Threads:GeneratedModels.StoredStates*:-*Supervisor*'
  [parallel_tests]='*'
  [queueing_tests]='*Threads*'
  [kernel_tests]='ThreadPool.*'
)

build tsan "${!threaded[@]}"
for program in "${!threaded[@]}"; do
  TSAN_OPTIONS=halt_on_error=1 "$root/build/tsan/$program" --gtest_brief=1 \
    --gtest_filter="${threaded[$program]}"
done
