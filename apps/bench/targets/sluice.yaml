title: Sluice
notes: Production mode with its defaults. The key is a stored one with rate limits, a concurrency limit and a budget. The ledger, the request log and metrics are all on.
command: ['{node}', '{root}/dist/apps/gateway/src/main.js', serve, --config, sluice.yaml, --port, '{port}']
env:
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
version: '"{node}" "{root}/dist/apps/gateway/src/main.js" --version'
installed: cd "{root}" && ls -d "$PWD"/dist/libs "$PWD"/dist/apps/gateway && npm ls --omit=dev --all --parseable | tail -n +2
