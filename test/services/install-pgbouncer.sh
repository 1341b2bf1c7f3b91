#!/usr/bin/env bash
# Unpacks the system's PgBouncer package, with the two libraries that a small system lacks. conda-forge has no build,
# and installing the package would add a service and a user to the machine.
set -euo pipefail

folder="${SERVICES:-$HOME/.cache/sluice-services}/pgbouncer"
[ ! -x "$folder/usr/sbin/pgbouncer" ] || exit 0
downloads="$(mktemp -d)"
trap 'rm -rf "$downloads"' EXIT
cd "$downloads"

download() {
  # The libraries' package names differ between releases.
  apt-get download -qq pgbouncer $(apt-cache depends pgbouncer | awk '$1 == "Depends:" && $2 ~ /^lib(c-?ares|event)/ { print $2 }')
}
if ! download 2>/dev/null; then
  if [ "$(id -u)" = 0 ]; then apt-get update -qq; else sudo apt-get update -qq; fi
  download
fi
mkdir -p "$folder"
for package in lib*.deb pgbouncer*.deb; do dpkg-deb --extract "$package" "$folder"; done
