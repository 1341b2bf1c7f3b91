#!/usr/bin/env bash
# Installs the pinned load generator and the peer gateways outside the project, where the benchmark looks for them.
# Usage: install-peers.sh [k6] [litellm] [portkey] (default: all; k6 and litellm need micromamba)
# nginx and wrk come from the system's packages.
set -euo pipefail

peers="${BENCH_PEERS:-$HOME/.cache/sluice-bench}"
mkdir -p "$peers"

conda_forge() {
  command -v micromamba >/dev/null || { echo "Installing $1 needs micromamba." >&2; exit 1; }
  micromamba create --yes --quiet --prefix "$peers/$1" --override-channels --channel conda-forge "${@:2}"
}

install_k6() {
  conda_forge k6 k6=1.2.3
}

install_litellm() {
  conda_forge litellm python=3.12 litellm=1.82.6 fastapi uvicorn uvloop httptools gunicorn orjson apscheduler backoff \
    pyyaml pyjwt python-multipart cryptography pynacl websockets boto3 rich email-validator redis-py prometheus_client
  # LiteLLM's proxy imports fastapi_sso, which conda-forge lacks and only the login page uses. These empty classes let
  # the proxy start.
  local sso="$peers/litellm/lib/python3.12/site-packages/fastapi_sso/sso"
  mkdir -p "$sso"
  touch "$sso/../__init__.py" "$sso/__init__.py"
  printf 'from pydantic import BaseModel\nclass OpenID(BaseModel): pass\nclass DiscoveryDocument(dict): pass\n' >"$sso/base.py"
  printf 'class MicrosoftSSO: pass\n' >"$sso/microsoft.py"
}

install_portkey() {
  mkdir -p "$peers/portkey"
  # hono is pinned because Portkey's streams break with later releases.
  cat >"$peers/portkey/package.json" <<'JSON'
{
  "private": true,
  "dependencies": { "@portkey-ai/gateway": "1.15.2" },
  "overrides": { "hono": "4.9.7", "@hono/node-server": "1.13.5", "@hono/node-ws": "1.2.0" }
}
JSON
  (cd "$peers/portkey" && npm install --ignore-scripts --no-audit --no-fund --silent)
}

[ $# -gt 0 ] || set -- k6 litellm portkey
for name in "$@"; do
  declare -F "install_$name" >/dev/null || { echo "Unknown peer $name. Known: k6, litellm, portkey." >&2; exit 1; }
  # A peer is reinstalled whenever its install function changes.
  recipe="$(declare -f "install_$name" | cksum)"
  if [ "$(cat "$peers/$name/.recipe" 2>/dev/null)" != "$recipe" ]; then
    rm -rf "${peers:?}/$name"
    "install_$name"
    echo "$recipe" >"$peers/$name/.recipe"
  fi
  echo "$name is in $peers/$name"
done
