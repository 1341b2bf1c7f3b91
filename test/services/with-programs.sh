#!/usr/bin/env bash
# Runs a command that starts servers of its own, with PostgreSQL's programs in PG_BIN, and Valkey's and openssl on the PATH.
set -euo pipefail

services="${SERVICES:-$HOME/.cache/sluice-services}"
postgres="$services/postgres"
# Root has to run PostgreSQL as another user, who may not be able to enter root's home. That user gets a clone,
# since a plain copy would still look for its time zones in the old place.
if [ "$(id -u)" = 0 ]; then
  folder="$(mktemp -d)"
  trap 'rm -rf "$folder"' EXIT
  chmod 755 "$folder"
  micromamba create --yes --quiet --prefix "$folder/postgres" --clone "$postgres" --override-channels --channel conda-forge
  postgres="$folder/postgres"
fi
PG_BIN="$postgres/bin" PATH="$services/valkey/bin:$PATH:$postgres/bin" "$@"
