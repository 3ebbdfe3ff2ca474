#!/usr/bin/env bash
# Includes point one way: core <- shrink <- properties <- tools, fuzz, examples.
set -euo pipefail
cd "$(dirname "$0")/../.."

status=0
# forbid FOLDER PATTERN [PATHSPEC...]: nothing in the folder includes <simcheck/PATTERN...
forbid() {
  if git grep -nE "#include <simcheck/($2)" -- "$1" "${@:3}"; then
    echo "layers: the includes above are not allowed in $1" >&2
    status=1
  fi
}

# A public header, <simcheck/NAME.hpp>, belongs to `properties`.
forbid core '(shrink|properties|tools|fuzz|examples)/|[a-z_]+\.hpp' ':!*_test.cpp' ':!*/refused/*'
forbid shrink '(properties|tools|fuzz|examples)/|[a-z_]+\.hpp'
forbid properties '(tools|fuzz|examples)/'
forbid include '(tools|fuzz|examples)/'
forbid tools '(fuzz|examples)/'
forbid fuzz '(tools|examples)/'
forbid examples '[a-z]+/' ':!*_test.cpp' ':!*/refused/*'
exit "$status"
