extends: sluice
title: Sluice, shared stores
notes: As Sluice, but on PostgreSQL and Valkey. Both share its core, and their CPU and memory are counted as its own.
command:
  [
    bash,
    '{root}/test/services/with-stores.sh',
    '{node}',
    '{root}/dist/apps/gateway/src/main.js',
    serve,
    --config,
    sluice.yaml,
    --port,
    '{port}',
  ]
env:
  SERVICES: '{services}'
  TMPDIR: '{dir}'
version: >-
  postgres=$("{services}/postgres/bin/postgres" --version) && valkey=$("{services}/valkey/bin/valkey-server" --version) &&
  echo "$("{node}" "{root}/dist/apps/gateway/src/main.js" --version), PostgreSQL ${postgres##* }, Valkey $(echo "$valkey" | grep -o '[0-9][0-9.]*' | head -n 1)"
