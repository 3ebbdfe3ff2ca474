#!/usr/bin/env bash
# Lints and type-checks the viewer's page, and drives it in Chromium.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../../tools/setup.sh"
require_packages chromium fonts-dejavu-core python3
command -v npm >/dev/null || require_packages nodejs npm
build release all viewer-models

cd "$root/tools/viewer"
npm ci --no-audit --no-fund --loglevel=error
npm run --silent lint
PROGRAMS=$root/build/release npm test --silent
