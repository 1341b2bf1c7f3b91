#!/usr/bin/env bash
# Installs the servers that npm run test:services starts, outside the project. It needs micromamba, and
# Debian's or Ubuntu's packages for PgBouncer.
set -euo pipefail

command -v micromamba >/dev/null || { echo 'micromamba is not on the PATH.' >&2; exit 1; }
folder="${SERVICES:-$HOME/.cache/sluice-services}"
micromamba create --yes --quiet --prefix "$folder/valkey" --override-channels --channel conda-forge valkey-server=9.1.0
micromamba create --yes --quiet --prefix "$folder/postgres" --override-channels --channel conda-forge postgresql=17.10 pgvector=0.8.1
micromamba create --yes --quiet --prefix "$folder/seaweedfs" --override-channels --channel conda-forge seaweedfs=4.18
bash "$(dirname "$0")/install-pgbouncer.sh"
