#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Arguments go to ctest.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

require_packages "${build_packages[@]}" libopenmpi-dev openmpi-bin libraft-dev libsqlite3-dev \
  libleveldb-dev
build release
run_tests release "$@"
