# This definition was written from the project's documentation, and has never been run.
title: Go Feather Route
untested: true
notes: Its default caps on concurrency are raised above the matrix's.
command: [go-feather-route]
env:
  GOFEATHERROUTE_API_KEY: '{key}'
  OPENAI_API_KEY: '{provider_key}'
files:
  config/defaults.yaml: |
    server:
      address: '127.0.0.1:{port}'
      max_concurrent_requests: 1024
      max_concurrent_embeddings: 1024
      max_concurrent_streams: 1024
    auth: { api_key_env: GOFEATHERROUTE_API_KEY }
    providers:
      openai: { kind: openai-compatible, base_url: '{provider}', api_key_env: OPENAI_API_KEY }
    model_list:
      - { model_name: demo, provider: openai, upstream_model: '{provider_model}' }
      - { model_name: demo-embed, provider: openai, upstream_model: text-embedding-3-small }
ready: /health/liveliness
version: command -v go-feather-route >/dev/null && echo unknown
installed: command -v go-feather-route
