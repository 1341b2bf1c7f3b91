#!/usr/bin/env bash
# Runs PgBouncer in the foreground: pgbouncer.sh CONFIG_FILE.
set -euo pipefail

folder="${SERVICES:-$HOME/.cache/sluice-services}/pgbouncer"
[ -d "$folder" ] || { echo 'PgBouncer is not installed. Run test/services/install.sh.' >&2; exit 1; }
# It refuses to run as root.
as=()
if [ "$(id -u)" = 0 ]; then as=(unshare --map-user=65534 --map-group=65534); fi

LD_LIBRARY_PATH="$(echo "$folder"/usr/lib/*-linux-gnu*)" exec ${as[@]+"${as[@]}"} "$folder/usr/sbin/pgbouncer" "$1"
