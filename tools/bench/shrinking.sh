#!/usr/bin/env bash
# The 13 problems of the shrinking challenge as properties, as plans and as plain choices: how many
# searches of 1,000 runs find the failure and shrink it to the known minimum.
# Usage: [SEEDS=100] tools/bench/shrinking.sh [PART-OF-A-NAME]
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../setup.sh"
build release shrinking_challenge
"$root/build/release/shrinking_challenge" "${SEEDS:-100}" "$@"
