# This definition has never been run. Helicone's unified route serves chat, so pass --cases without the embeddings.
title: Helicone
untested: true
notes: With none of its hosted features.
command: [ai-gateway, --config, helicone.yaml]
env:
  OPENAI_API_KEY: '{provider_key}'
files:
  helicone.yaml: |
    server: { address: 127.0.0.1, port: {port} }
    helicone: { features: none }
    providers:
      openai: { base-url: 'http://{provider_address}/' }
base_path: /ai
chat_model: openai/gpt-4o-mini
ready: /health
version: ai-gateway --version
