#!/usr/bin/env bash
# Installs what npm run test:deploy starts, outside the project. It needs micromamba.
# HAProxy, Prometheus and promtool are not installed here, but are the system's: apt-get install haproxy prometheus.
set -euo pipefail

folder="${SERVICES:-$HOME/.cache/sluice-services}"
create() { micromamba create --yes --quiet --prefix "$folder/$1" --override-channels --channel conda-forge "${@:2}"; }
create kubernetes kubernetes-helm=4.2.0 kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd docker-compose bubblewrap
create node "nodejs=$(sed -nE '0,/^FROM/s/^FROM node:([0-9.]+).*/\1/p' "$(dirname "$0")/../../Dockerfile")"
