extends: sluice
title: Sluice, translating
notes: As Sluice, but the provider is spoken to in Anthropic's Messages for chats, and in Gemini's dialect for embeddings.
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
