#!/usr/bin/env bash
# Runs Debian's beanstalkd, Redis and etcd under simcheck: their known records must fail as they
# say, and short searches must find what the manual says they find. It also checks the ledger's
# Python, and runs its slow tests. SIMCHECK names a program to use as it is, beside ledger_tests.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../../tools/setup.sh"
cd "$root"

require_packages python3 flake8 mypy
/usr/bin/python3 -m flake8 --max-line-length 100 examples/programs/ledger
/usr/bin/python3 -m mypy --strict --cache-dir build/mypy examples/programs/ledger

if [[ $(uname -m) != x86_64 ]]; then
  echo "servers: skipped, as programs need x86-64"
  exit 77
fi
if [[ -z ${SIMCHECK:-} ]]; then build release simcheck ledger_tests; fi
simcheck=${SIMCHECK:-build/release/simcheck}
if "$simcheck" check programs --runs 1 --corpus "" --set 'clients=["true"]' 2>&1 | grep "does not let"; then
  exit 77
fi
"$(dirname "$simcheck")/ledger_tests" --gtest_also_run_disabled_tests --gtest_filter='*DISABLED_*'
if ! examples/programs/fetch-servers.sh; then
  echo "servers: skipped, as they could not be fetched"
  exit 77
fi

# expect STATUS PATTERN ARGUMENT...
expect() {
  local status=0 printed
  printed=$("$simcheck" "${@:3}" 2>&1) || status=$?
  if [[ $status != "$1" ]] || ! grep -qE -- "$2" <<<"$printed"; then
    tail -n 60 <<<"$printed" >&2
    echo "servers: expected exit $1 and /$2/, found exit $status from: ${*:3}" >&2
    exit 1
  fi
}

for record in corpus/records/{beanstalkd,redis,etcd}/*.record; do
  expect 3 "Known: " replay --no-trace "$record"
done
search=(--seed 1 --corpus "" --no-shrink)
expect 3 "FAILED unique-ids" check beanstalkd --runs 100 --keep-going "${search[@]}"
expect 3 "FAILED no-lost-write" check redis --runs 100 "${search[@]}"
expect 3 "FAILED linearizability" check etcd --runs 100 --set local_reads=true "${search[@]}"
expect 0 "passed" check etcd --runs 10 "${search[@]}"
echo "servers: all is as the manual says"
