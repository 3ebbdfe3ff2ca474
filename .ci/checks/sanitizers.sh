#!/usr/bin/env bash
# The tests under clang, with AddressSanitizer and UndefinedBehaviorSanitizer.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../../tools/setup.sh"
require_packages "${clang_packages[@]}"
build fuzz
# The searches for Raft's planted bugs would take many minutes here, and other tests run the same code.
run_tests fuzz --exclude-regex PlantedRaftBug
