# An example config file. Set OPENAI_API_KEY, and validate it with:
#   sluice check --config sluice.example.yaml
providers:
  openai:
    type: openai
    api_key: ${OPENAI_API_KEY}
  local:
    type: vllm
    base_url: ${VLLM_BASE_URL:-http://localhost:8000/v1}

# Clients request these names.
models:
  fast:
    strategy: weighted
    targets:
      - { provider: openai, model: gpt-4o-mini, weight: 3 }
      - { provider: local, model: qwen3, price: { input: 0, output: 0 } }
    first_token_timeout: 10s
    fallbacks: [smart]
    context_overflow_fallbacks: [openai/gpt-4.1]
  smart:
    aliases: [default]
    targets: [{ provider: openai, model: gpt-4o }]
  embed:
    targets: [{ provider: openai, model: text-embedding-3-small }]
  'openai/*':
    targets: [{ provider: openai, model: '*' }]
