# This definition has never been run. APISIX's ai-proxy plugin serves only chat here, so pass --cases without the
# embeddings. APISIX reads its routes from its own folder, so the command runs in a copy of that folder.
title: APISIX
untested: true
notes: One worker, standalone.
command:
  - sh
  - -c
  - cp -r /usr/local/apisix home && cp config.yaml apisix.yaml home/conf && cd home && apisix init && exec openresty -p "$PWD" -g 'daemon off;'
files:
  config.yaml: |
    apisix: { node_listen: [{ ip: 127.0.0.1, port: {port} }] }
    nginx_config: { worker_processes: 1 }
    deployment: { role: data_plane, role_data_plane: { config_provider: yaml } }
  apisix.yaml: |
    routes:
      - { id: 1, uri: /health, upstream: { type: roundrobin, nodes: { '{provider_address}': 1 } } }
      - id: 2
        uri: /v1/chat/completions
        plugins:
          ai-proxy:
            provider: openai-compatible
            auth: { header: { Authorization: Bearer none } }
            override: { endpoint: '{provider}/chat/completions' }
    #END
ready: /health
version: apisix version
