#!/usr/bin/env bash
# Runs a command with a new PostgreSQL and a new Valkey, named in DATABASE_URL and REDIS_URL. It needs the build.
set -euo pipefail

services="${SERVICES:-$HOME/.cache/sluice-services}"
folder="$(mktemp -d)"
ports="$(node -e 'const { freePort } = require(path.resolve(process.argv[1]));
  Promise.all([freePort(), freePort()]).then((ports) => console.log(ports.join(" ")))' "$(dirname "$0")/../../dist/apps/bench/src/free-port.js")"
read -r postgres_port valkey_port <<<"$ports"

bash "$(dirname "$0")/postgres.sh" "$folder/postgres" "$postgres_port" >"$folder/log" 2>&1 &
postgres=$!
"$services/valkey/bin/valkey-server" --bind 127.0.0.1 --port "$valkey_port" --save '' --dir "$folder" >/dev/null &
valkey=$!
trap 'kill -QUIT $postgres; kill $valkey; wait; rm -rf "$folder"' EXIT

until "$services/postgres/bin/pg_isready" --quiet --host 127.0.0.1 --port "$postgres_port" --username sluice --dbname postgres; do
  kill -0 $postgres 2>/dev/null || { cat "$folder/log" >&2; exit 1; }
  sleep 0.1
done
DATABASE_URL="postgres://sluice@127.0.0.1:$postgres_port/postgres" REDIS_URL="redis://127.0.0.1:$valkey_port" "$@"
