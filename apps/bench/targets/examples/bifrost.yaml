# This definition has never been run. Bifrost downloads prices when it starts, so it may need --no-isolation.
title: Bifrost
untested: true
command: [bifrost-http, -app-dir, '{dir}', -host, 127.0.0.1, -port, '{port}']
env:
  OPENAI_API_KEY: '{provider_key}'
files:
  config.json: |
    {
      "providers": {
        "openai": {
          "keys": [{ "name": "fake", "value": "env.OPENAI_API_KEY", "models": ["demo", "demo-embed"], "weight": 1 }],
          "network_config": { "base_url": "http://{provider_address}" }
        }
      }
    }
chat_model: openai/demo
embed_model: openai/demo-embed
ready: /health
version: command -v bifrost-http >/dev/null && echo unknown
installed: command -v bifrost-http
