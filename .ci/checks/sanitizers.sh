#!/usr/bin/env bash
# The tests under clang, with AddressSanitizer and UndefinedBehaviorSanitizer.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../../tools/setup.sh"
require_packages "${clang_packages[@]}"
build fuzz
# Long searches and simulations would take many minutes here, and shorter tests run the same code.
# The tests of what must not compile run none.
long=(Planted 'TaskSuite\.EachBug' QueueBug 'example\.(vr|chain|epoch-first\.|handshake)' 'Raft\.Passes'
  'Libraft\.(Crashes|Loses)' OwnVfs ExactMeans 'Statistics\.Intervals' BruteForce Windows
  'GeneratedModels\.(RunningAgain|Reductions|ThreeRanks)' 'Spread\.Shards' 'TimeWarp\.EveryInterleaving'
  'wrong\.(explore|clusters|corpus)' '^refused\.')
run_tests fuzz --exclude-regex "$(IFS='|' && echo "${long[*]}")"
