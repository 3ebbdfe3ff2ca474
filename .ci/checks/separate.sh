#!/usr/bin/env bash
# Every other build compiles a module as one unit, which hides a missing include. This one compiles
# file by file, and precompiles none of our own headers.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../../tools/setup.sh"
require_packages clang-19
# Between them, these three programs link the libraries that users get.
build separate threads-pool threads-philosophers simcheck-log
