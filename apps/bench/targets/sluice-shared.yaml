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
  NODE_ENV: production
  SLUICE_MASTER_KEY: '{key}'
  PROVIDER_KEY: '{provider_key}'
files:
  sluice.yaml: |
    providers:
      fake: { type: openai, base_url: '{provider}', api_key: '${PROVIDER_KEY}' }
    models:
      demo:
        targets: [{ provider: fake, model: '{provider_model}', price: { input: 0.15, output: 0.6 } }]
      demo-embed:
        targets: [{ provider: fake, model: text-embedding-3-small, price: { input: 0.02 } }]
key_route: /admin/v1/keys
ready: /health/ready
version: >-
  postgres=$("{services}/postgres/bin/postgres" --version) && valkey=$("{services}/valkey/bin/valkey-server" --version) &&
  echo "$("{node}" "{root}/dist/apps/gateway/src/main.js" --version), PostgreSQL ${postgres##* }, Valkey $(echo "$valkey" | grep -o '[0-9][0-9.]*' | head -n 1)"
