#!/usr/bin/env bash
# Unpacks Debian's beanstalkd, Redis and etcd under build/servers, where their models look for them.
# Nothing is installed, since installing these packages would start them as services.
set -euo pipefail
target=$(cd "$(dirname "$0")/../.." && pwd)/build/servers
packages=(beanstalkd etcd-server redis-server redis-sentinel redis-tools libatomic1 libjemalloc2 liblzf1)

if [[ -d $target ]]; then
  echo "fetch-servers: $target is there already; remove it to fetch the servers again" >&2
  exit 0
fi
if ! command -v apt-get >/dev/null; then
  echo "fetch-servers: this needs apt-get, as on Debian 12" >&2
  exit 1
fi
mkdir -p "$(dirname "$target")"
scratch=$(mktemp -d "$target.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

if ! (cd "$scratch" && apt-get download -qq "${packages[@]}"); then
  echo "fetch-servers: the download failed; if the packages are unknown, run apt-get update" >&2
  exit 1
fi
for package in "$scratch"/*.deb; do dpkg-deb --extract "$package" "$scratch/root"; done
mv "$scratch/root" "$target"
echo "fetch-servers: unpacked ${packages[*]} in $target" >&2
