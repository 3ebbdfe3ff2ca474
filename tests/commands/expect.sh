# shellcheck shell=bash
# Sourced by tests of programs. It moves to an empty folder, which goes when the test ends.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export root
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
  echo "FAILED: $*" >&2
  tail -n 60 out err >&2
  exit 1
}

# expect STATUS PATTERN COMMAND... leaves what the command printed in the files `out` and `err`.
# A pattern that starts with "simcheck:" is sought in `err`, and then `out` must be empty.
expect() {
  local status=0 printed=out
  "${@:3}" >out 2>err || status=$?
  [[ $status == "$1" ]] || fail "exit $status, not $1, from: ${*:3}"
  if [[ $2 == simcheck:* ]]; then
    printed=err
    [[ ! -s out ]] || fail "output beside an error from: ${*:3}"
  fi
  grep -qE -- "$2" "$printed" || fail "no /$2/ from: ${*:3}"
}
