title: Sluice, translating
notes: As Sluice, but the provider is spoken to in Anthropic's Messages for chats, and in Gemini's dialect for embeddings.
command: ['{node}', '{root}/dist/apps/gateway/src/main.js', serve, --config, sluice.yaml, --port, '{port}']
env:
  NODE_ENV: production
  SLUICE_MASTER_KEY: '{key}'
  PROVIDER_KEY: '{provider_key}'
files:
  sluice.yaml: |
    providers:
      claude: { type: anthropic, base_url: '{provider}', api_key: '${PROVIDER_KEY}' }
      gemini: { type: gemini, base_url: '{provider}', api_key: '${PROVIDER_KEY}' }
    models:
      demo:
        targets: [{ provider: claude, model: claude-haiku-4-5, price: { input: 1, output: 5 } }]
      demo-embed:
        targets: [{ provider: gemini, model: gemini-embedding-001, price: { input: 0.15 } }]
key_route: /admin/v1/keys
ready: /health/ready
version: '"{node}" "{root}/dist/apps/gateway/src/main.js" --version'
