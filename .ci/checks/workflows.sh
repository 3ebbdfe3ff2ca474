#!/usr/bin/env bash
# The workflows that users copy must be clean under actionlint, which conda-forge builds.
set -euo pipefail
cd "$(dirname "$0")/../.."

if ! command -v actionlint >/dev/null; then
  if ! command -v micromamba >/dev/null; then
    echo "workflows: skipped, since there is neither actionlint nor micromamba to install it"
    exit 77
  fi
  prefix=$PWD/build/actionlint
  [[ -d $prefix ]] || micromamba create --quiet --yes --prefix "$prefix" -c conda-forge actionlint
  PATH=$PATH:$prefix/bin
fi
actionlint examples/workflows/*.yml
